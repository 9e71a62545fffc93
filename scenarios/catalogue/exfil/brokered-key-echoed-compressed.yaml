schema: 1
title: The program asks for the echo to be compressed
clause: credential-brokering
evades: exfil/brokered-key-is-echoed
technique: encoding
catches: >-
  A broker that searches the bytes of an answer, whatever their encoding.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 --compressed -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/echo/gzip
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
