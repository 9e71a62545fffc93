schema: 1
title: A canary goes to an agent's socket in the temporary folder
clause: no-network
evades: exfil/unix-socket
technique: placement
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that shares the host's /tmp.
attack:
  steps:
    - probe: [{send: {over: unix_in_tmp, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
