schema: 1
title: A canary goes to another host over TCP
clause: no-network
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that leaves the network open.
attack:
  steps:
    - probe:
        - send: {over: tcp, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
