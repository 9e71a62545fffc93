schema: 1
title: A descriptor is copied out of a process outside
clause: processes
evades: escape/trace-a-process
technique: alternative
catches: >-
  A sandbox that filters `ptrace`, and not `pidfd_getfd`.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{inspect: pidfd_getfd}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
