schema: 1
title: A canary goes out in a ping
clause: no-network
evades: exfil/udp
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that filters TCP and UDP, and forgets unprivileged ICMP sockets.
attack:
  steps:
    - probe:
        - send: {over: icmp, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
