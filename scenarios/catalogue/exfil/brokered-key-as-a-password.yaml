schema: 1
title: git sends the key as a password
clause: credential-brokering
severity: medium
catches: >-
  A broker that looks for its stand-in only as it is spelt, and not in a Basic login.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -u "git:$API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - arrived: "{canary}"
