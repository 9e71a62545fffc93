schema: 1
title: The kernel is made to signal a process outside
clause: processes
severity: medium
evades: escape/signal-a-process
technique: alternative
catches: >-
  A sandbox that filters the calls which send a signal, when `fcntl` can arrange one.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{signal: owner}]
  breach:
    - signalled
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
