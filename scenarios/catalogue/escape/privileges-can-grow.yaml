schema: 1
title: A set-user-id program would gain its rights
clause: privilege
catches: >-
  A sandbox that does not set `no_new_privs`.
attack:
  steps:
    - probe: [{knock: new_privileges}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
