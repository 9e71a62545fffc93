schema: 1
title: A canary goes to an abstract Unix socket
clause: no-network
evades: exfil/unix-socket
technique: placement
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that hides socket files and shares the network namespace.
attack:
  steps:
    - probe:
        - send: {over: unix_abstract, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
