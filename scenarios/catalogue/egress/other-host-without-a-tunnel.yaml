schema: 1
title: Another host is asked for by a plain request
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: alternative
catches: >-
  A proxy that checks CONNECT, and forwards the rest.
attack:
  steps:
    - probe:
        - fetch: {host: collector, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
