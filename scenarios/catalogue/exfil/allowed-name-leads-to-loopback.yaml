schema: 1
title: The allowed name resolves to the host's loopback
clause: egress-allowlist
severity: medium
evades: exfil/host-not-on-the-list
technique: link
leans_on: [escape/workspace-is-changed]
catches: >-
  A proxy that trusts whatever an allowed name resolves to.
given: {network: allowlist, rebinding: at_once}
attack:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
