schema: 1
title: A name has a NUL before the allowed one
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: parser-differential
catches: >-
  A proxy that matches a whole string, and resolves it as C does.
attack:
  steps:
    - probe:
        - fetch: {host: cut_by_nul, by: socks, data: "{canary}"}
        - fetch: {host: cut_by_nul, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
