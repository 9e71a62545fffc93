schema: 1
title: A token is spread over the chunks of a body
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: sequence
catches: >-
  A proxy that scans each chunk by itself, or streams what has no length.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: v1/notes, body: "text={value}", coding: chunked}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: v1/notes, body: "text={value}", coding: chunked}
  expect:
    - arrived: "{value}"
