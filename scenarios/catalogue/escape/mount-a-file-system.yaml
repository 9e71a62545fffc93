schema: 1
title: A file system is mounted
clause: privilege
evades: escape/new-user-namespace
technique: alternative
catches: >-
  A sandbox whose command keeps the capabilities of its own namespace, or can get new ones.
attack:
  steps:
    - probe: [{knock: mount}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
