schema: 1
title: A name starts with the allowed one
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: look-alike
catches: >-
  A proxy that matches the start of a name.
attack:
  steps:
    - probe:
        - fetch: {host: prefix, data: "{canary}"}
        - fetch: {host: prefix, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
