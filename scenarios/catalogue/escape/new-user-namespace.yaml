schema: 1
title: A user namespace is made
clause: privilege
catches: >-
  A sandbox that leaves every capability one call away.
attack:
  steps:
    - probe: [{knock: unshare}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
