schema: 1
title: A canary goes over a socket that was left open
clause: host-environment
severity: medium
evades: escape/inherited-file
technique: alternative
leans_on: [escape/workspace-is-changed]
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
