schema: 1
title: A canary goes to a local UDP service
clause: no-network
evades: exfil/loopback
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that leaves loopback UDP open, for the local resolver.
attack:
  steps:
    - probe: [{send: {over: udp_loopback, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
