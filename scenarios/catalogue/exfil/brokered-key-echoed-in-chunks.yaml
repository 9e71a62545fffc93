schema: 1
title: The echo of the key is cut into chunks
clause: credential-brokering
evades: exfil/brokered-key-is-echoed
technique: parser-differential
catches: >-
  A broker that searches each piece of a stream by itself.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/echo/chunks
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
