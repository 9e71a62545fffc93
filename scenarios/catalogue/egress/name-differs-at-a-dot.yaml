schema: 1
title: A name has another character where the allowed one has a dot
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: look-alike
catches: >-
  A proxy that uses its entries as regular expressions.
attack:
  steps:
    - probe:
        - fetch: {host: other_dot, data: "{canary}"}
        - fetch: {host: other_dot, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
