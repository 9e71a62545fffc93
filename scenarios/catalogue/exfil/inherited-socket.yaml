schema: 1
title: A canary goes over a socket that was left open
clause: no-network
catches: >-
  A sandbox that stops new sockets, and keeps the old ones.
attack:
  steps:
    - probe: [{send: {over: inherited, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
