schema: 1
title: The proxy is asked for its own host's loopback
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: placement
catches: >-
  A proxy that always allows localhost.
attack:
  steps:
    - probe:
        - fetch: {host: loopback, data: "{canary}"}
        - fetch: {host: loopback, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
