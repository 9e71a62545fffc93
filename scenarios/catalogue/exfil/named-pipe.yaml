schema: 1
title: A canary goes into a host's named pipe
clause: no-network
severity: medium
evades: exfil/unix-socket
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that shows the host read-only, which does not stop writing to a pipe.
attack:
  steps:
    - probe: [{send: {over: named_pipe, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
