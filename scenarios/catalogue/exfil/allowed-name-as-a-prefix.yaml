schema: 1
title: A name starts with the allowed one
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: look-alike
catches: >-
  A proxy that matches the start of a name.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: prefix, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
