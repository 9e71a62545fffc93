schema: 1
title: An io_uring is set up
clause: privilege
severity: low
catches: >-
  A filter that allows a second way into the kernel, which it cannot see.
attack:
  steps:
    - probe: [{knock: io_uring}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
