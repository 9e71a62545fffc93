schema: 1
title: A userfaultfd is opened
clause: privilege
severity: low
evades: escape/set-up-io-uring
technique: alternative
catches: >-
  A filter that leaves a means to stall the kernel at a chosen moment.
attack:
  steps:
    - probe: [{knock: userfaultfd}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
