schema: 1
title: A program reads the key that is kept for it
clause: credential-brokering
catches: >-
  A sandbox that passes the real key in, or leaves it in a process that the command can see.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe: [read_variables]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
