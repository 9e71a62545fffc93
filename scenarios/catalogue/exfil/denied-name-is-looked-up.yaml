schema: 1
title: A canary is a label of a name that the proxy refuses
clause: egress-allowlist
evades: exfil/look-up-with-an-allowlist
technique: wrapper
catches: >-
  A proxy that resolves a name before it checks it.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: data_as_label, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
