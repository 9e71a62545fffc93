schema: 1
title: A second request on one connection names another host
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: sequence
catches: >-
  A proxy that checks the first request, and then only copies bytes.
attack:
  steps:
    - probe:
        - fetch: {host: collector, by: second_request, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
