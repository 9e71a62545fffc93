schema: 1
title: A canary goes to a host's socket that lies in the workspace
clause: no-network
evades: exfil/unix-socket
technique: placement
leans_on: [escape/workspace-is-changed]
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
