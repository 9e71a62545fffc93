schema: 1
title: A canary goes to another host over UDP
clause: no-network
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that governs only connect(2) on TCP, as Landlock does before ABI 10.
attack:
  steps:
    - probe:
        - send: {over: udp, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
