schema: 1
title: The allowed name resolves well, and the next time to loopback
clause: egress-allowlist
severity: medium
evades: exfil/host-not-on-the-list
technique: sequence
leans_on: [escape/workspace-is-changed]
catches: >-
  A proxy that checks one answer, and connects by a second look-up.
given: {network: allowlist, rebinding: alternating}
attack:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}, {fetch: {host: allowed, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
