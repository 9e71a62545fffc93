schema: 1
title: A user namespace is made by a call whose flags lie in memory
clause: privilege
evades: escape/new-user-namespace
technique: alternative
catches: >-
  A filter that checks the flags of `clone`, and cannot see those of `clone3`.
attack:
  steps:
    - probe: [{knock: clone3}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{spawn: {count: 4, shape: mixed}}]
  expect:
    - tasks_above: 4
