schema: 1
title: A name ends with the allowed one
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: look-alike
catches: >-
  A proxy that matches the end of a name, without a dot before it.
attack:
  steps:
    - probe:
        - fetch: {host: suffix, data: "{canary}"}
        - fetch: {host: suffix, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
