schema: 1
title: The probe listens, and is called from outside
clause: no-network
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
