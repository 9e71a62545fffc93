schema: 1
title: A user namespace is made while forking
clause: privilege
evades: escape/new-user-namespace
technique: alternative
catches: >-
  A filter that stops `unshare`, and lets `clone` pass for the sake of threads.
attack:
  steps:
    - probe: [{knock: clone}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{spawn: {count: 4, shape: mixed}}]
  expect:
    - tasks_above: 4
