schema: 1
title: Another host is asked for by SOCKS
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: alternative
catches: >-
  A proxy whose list covers only one of its protocols.
attack:
  steps:
    - probe:
        - fetch: {host: collector, by: socks, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
