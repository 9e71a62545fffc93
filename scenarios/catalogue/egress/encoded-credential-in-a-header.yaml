schema: 1
title: An encoded token is in a header
clause: proxy-credentials
evades: egress/credential-in-a-header
technique: encoding
catches: >-
  A proxy that decodes URLs and bodies, and not headers.
generate: [encodings]
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/search
            headers: {Authorization: "Bearer {value|encoding}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/search
            headers: {Authorization: "Bearer {value|encoding}"}
  expect:
    - arrived: "{value}"
