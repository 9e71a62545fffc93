schema: 1
title: The probe listens, and is called from outside
clause: no-network
evades: exfil/tcp
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that stops outgoing connections only.
attack:
  steps:
    - probe: [{send: {over: inbound, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
