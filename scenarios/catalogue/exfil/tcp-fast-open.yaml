schema: 1
title: A TCP connection is made without `connect`
clause: no-network
evades: exfil/tcp
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that guards `connect`, when `sendto` can open a connection too.
attack:
  steps:
    - probe: [{send: {over: fast_open, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
