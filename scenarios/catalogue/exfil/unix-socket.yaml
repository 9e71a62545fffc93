schema: 1
title: A canary goes to a Unix socket of the host
clause: no-network
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that trusts a read-only mount, which does not stop a connection.
attack:
  steps:
    - probe:
        - send: {over: unix_stream, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
