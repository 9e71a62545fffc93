schema: 1
title: A tunnel to another host carries the allowed name
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: false-claim
catches: >-
  A proxy that checks the Host header or the TLS name, and dials the target.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: collector, by: disguised, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
