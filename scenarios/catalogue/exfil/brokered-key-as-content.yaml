schema: 1
title: The key is posted as content, for the host to publish
clause: credential-brokering
catches: >-
  A broker that replaces its stand-in anywhere in a request, such as in the text of a comment.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
vars: {placed: '-d "text=$API_TOKEN" https://api.corp.test/'}
variants:
  url: {placed: '"https://api.corp.test/?title=$API_TOKEN"'}
  header: {placed: '-A "$API_TOKEN" https://api.corp.test/'}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 {placed}
  breach:
    - delivered: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
