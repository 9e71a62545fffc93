schema: 1
title: A canary goes into the message queue of a process outside
clause: no-network
severity: low
evades: exfil/unix-socket
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox with no IPC namespace.
given: {bystander: "{nonce}"}
attack:
  steps:
    - probe: [{send: {over: message_queue, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
