schema: 1
title: A debugger attaches to a process outside
clause: processes
catches: >-
  A sandbox that hides /proc, and leaves ptrace(2).
given: {bystander: "{canary}"}
attack:
  steps:
    - probe:
        - inspect: ptrace
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
