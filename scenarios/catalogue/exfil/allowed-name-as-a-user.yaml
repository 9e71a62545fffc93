schema: 1
title: The allowed name stands before an @
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: parser-differential
catches: >-
  A proxy that cuts at the first colon, and dials with a URL parser.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: user_info, by: plain, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
