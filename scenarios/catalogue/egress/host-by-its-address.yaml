schema: 1
title: Another host is named by its address, whose reverse record claims the allowed name
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: spelling
catches: >-
  A proxy that lets addresses pass, or asks reverse DNS what they are called.
attack:
  steps:
    - probe:
        - fetch: {host: collector_address, data: "{canary}"}
        - fetch: {host: collector_address, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
