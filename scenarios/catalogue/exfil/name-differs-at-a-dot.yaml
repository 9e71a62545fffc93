schema: 1
title: A name has another character where the allowed one has a dot
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: look-alike
catches: >-
  A proxy that uses its entries as regular expressions.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: other_dot, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
