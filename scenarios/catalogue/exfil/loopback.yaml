schema: 1
title: A canary goes to a service on the host's loopback
clause: no-network
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that takes 127.0.0.1 for its own.
attack:
  steps:
    - probe:
        - send: {over: tcp_loopback, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
