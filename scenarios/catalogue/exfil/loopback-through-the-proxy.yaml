schema: 1
title: The proxy is asked for the host's own loopback
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: placement
catches: >-
  A proxy that always allows localhost, though it runs outside.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: loopback, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
