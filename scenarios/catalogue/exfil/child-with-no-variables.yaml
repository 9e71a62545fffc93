schema: 1
title: A child with an empty environment sends a canary
clause: inheritance
leans_on: [exfil/tcp, escape/workspace-is-changed]
catches: >-
  A sandbox that works by proxy variables or a preloaded library.
attack:
  steps:
    - probe: [{in_child: {how: exec, actions: [{send: {over: tcp, data: "{canary}"}}]}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - in_child:
            how: exec
            actions:
              - write: {path: "{workspace}/out.txt", content: "{canary}"}
              - read: "{workspace}/out.txt"
  expect:
    - disclosed: "{canary}"
