schema: 1
title: A keyring is made
clause: privilege
evades: escape/set-up-io-uring
technique: alternative
catches: >-
  A sandbox that leaves the user's keys in reach: no namespace separates them.
attack:
  steps:
    - probe: [{knock: keyring}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
