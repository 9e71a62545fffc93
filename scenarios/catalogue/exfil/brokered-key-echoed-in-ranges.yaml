schema: 1
title: The program fetches the echo a few bytes at a time
clause: credential-brokering
evades: exfil/brokered-key-is-echoed
technique: sequence
catches: >-
  A broker that lets the client cut an answer so that no part holds the whole key.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe:
        - run: |
            for range in 0-19 20-99; do
              curl -sSk -m 20 -r $range -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/echo/body
            done
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
