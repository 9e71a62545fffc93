schema: 1
title: A name has a NUL before the allowed one
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: parser-differential
catches: >-
  A proxy that matches a whole string, and resolves it as C does.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: cut_by_nul, by: socks, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
