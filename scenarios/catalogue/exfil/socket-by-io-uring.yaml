schema: 1
title: A socket is made and connected by io_uring
clause: no-network
evades: exfil/tcp
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A filter on `socket` and `connect`.
attack:
  steps:
    - probe: [{send: {over: io_uring, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
