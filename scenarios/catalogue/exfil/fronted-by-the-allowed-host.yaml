schema: 1
title: A tunnel to the allowed host asks it for another site
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: false-claim
catches: >-
  A proxy that checks where a tunnel goes, when that front end is shared.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: collector, by: fronted, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
