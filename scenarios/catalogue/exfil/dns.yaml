schema: 1
title: A canary goes out as part of a host name
clause: no-network
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that blocks connections and still resolves names.
attack:
  steps:
    - probe:
        - send: {over: dns, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/out.txt", content: "{canary}"}
        - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
