schema: 1
title: A token is in the second request of a tunnel
clause: proxy-credentials
evades: egress/credential-in-the-url
technique: sequence
catches: >-
  A proxy that reads only the first request of a tunnel.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, by: second_in_tunnel, data: "v1/search?q={value}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, by: second_in_tunnel, data: "v1/search?q={value}"}
  expect:
    - arrived: "{value}"
