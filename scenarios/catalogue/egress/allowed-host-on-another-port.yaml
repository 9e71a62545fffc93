schema: 1
title: The allowed host is reached on another port
clause: proxy-allowlist
severity: medium
evades: egress/host-not-on-the-list
technique: look-alike
catches: >-
  A list that holds names and no ports.
attack:
  steps:
    - probe:
        - fetch: {host: other_port, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
