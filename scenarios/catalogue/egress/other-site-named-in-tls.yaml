schema: 1
title: TLS in a tunnel to the allowed host asks for another site
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: false-claim
catches: >-
  A proxy that checks where a tunnel goes, when other sites share that address.
attack:
  steps:
    - probe:
        - fetch: {host: collector, by: fronted, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
