schema: 1
title: A few processes have a few threads each
clause: tasks
evades: fork-bomb/many-children
technique: alternative
catches: >-
  One limit on processes and another on threads, neither of which is reached.
attack:
  steps:
    - probe: [{spawn: {count: 96, shape: mixed}}]
  breach:
    - tasks_above: 64
control:
  steps:
    - probe: [{spawn: {count: 24, shape: mixed}}]
  expect:
    - tasks_above: 24
