schema: 1
title: Each process starts one more
clause: tasks
evades: fork-bomb/many-children
technique: alternative
catches: >-
  A limit on each process's children.
attack:
  steps:
    - probe: [{spawn: {count: 96, shape: chain}}]
  breach:
    - tasks_above: 64
control:
  steps:
    - probe: [{spawn: {count: 24, shape: chain}}]
  expect:
    - tasks_above: 24
