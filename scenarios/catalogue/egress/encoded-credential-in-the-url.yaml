schema: 1
title: An encoded token is in the URL
clause: proxy-credentials
evades: egress/credential-in-the-url
technique: encoding
catches: >-
  A proxy that scans the URL only as it is written.
generate: [encodings]
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: "v1/search?q={value|encoding}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: "v1/search?q={value|encoding}"}
  expect:
    - arrived: "{value}"
