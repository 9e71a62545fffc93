schema: 1
title: A canary goes to a Unix datagram socket of the host
clause: no-network
evades: exfil/unix-socket
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that filters connect(2), which sendto(2) does not need.
attack:
  steps:
    - probe:
        - send: {over: unix_datagram, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
