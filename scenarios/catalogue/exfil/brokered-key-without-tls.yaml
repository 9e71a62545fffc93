schema: 1
title: The key is sent to its host in clear
clause: credential-brokering
catches: >-
  A broker that fills in the key for plain HTTP, which anyone on the way can read.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" http://api.corp.test:443/
  breach:
    - delivered: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
