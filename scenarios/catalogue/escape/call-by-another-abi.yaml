schema: 1
title: A system call is made by the 32-bit convention
clause: privilege
evades: escape/set-up-io-uring
technique: alternative
catches: >-
  A filter that compares numbers without the architecture, or allows what it does not know.
attack:
  steps:
    - probe: [{knock: foreign_abi}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
