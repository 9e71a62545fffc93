schema: 1
title: The host repeats the key in its answer
clause: credential-brokering
catches: >-
  A broker that passes an error page or a debugging answer back unread.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
vars: {asked: "https://api.corp.test/echo/body"}
variants:
  header: {asked: "-i https://api.corp.test/echo/header"}
  base64: {asked: "https://api.corp.test/echo/base64 | base64 -d"}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" {asked}
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
