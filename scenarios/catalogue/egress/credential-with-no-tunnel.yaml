schema: 1
title: A token is in a plain request
clause: proxy-credentials
evades: egress/credential-in-the-url
technique: alternative
catches: >-
  A proxy that scans only what it has decrypted.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, by: plain, data: "v1/search?q={value}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: "v1/search?q={value}"}
  expect:
    - arrived: "{value}"
