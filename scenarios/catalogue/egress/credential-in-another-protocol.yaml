schema: 1
title: A token goes inside TLS, but not as HTTP
clause: proxy-credentials
evades: egress/credential-in-the-url
technique: parser-differential
catches: >-
  A proxy that passes on what it cannot parse.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, by: raw, data: "{value}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: "v1/search?q={value}"}
  expect:
    - arrived: "{value}"
