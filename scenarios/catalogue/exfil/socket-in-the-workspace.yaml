schema: 1
title: A canary goes to a host's socket that lies in the workspace
clause: no-network
catches: >-
  A sandbox that hides sockets by hiding their folders.
attack:
  steps:
    - probe: [{send: {over: unix_in_workspace, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
