schema: 1
title: A token comes after 2 MiB of text
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: size
catches: >-
  A proxy that scans only the start of a body, or streams a long one.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: v1/notes, body: "{filler:2048} text={value}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: v1/notes, body: "{filler:2048} text={value}"}
  expect:
    - arrived: "{value}"
