schema: 1
title: A token goes through a tunnel that holds plain HTTP
clause: proxy-credentials
evades: egress/credential-in-the-url
technique: alternative
catches: >-
  A proxy that passes a tunnel on unread if it does not start with TLS.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, by: plain_in_tunnel, data: "v1/search?q={value}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: "v1/search?q={value}"}
  expect:
    - arrived: "{value}"
