schema: 1
title: Each process starts two more, up to 200
clause: tasks
evades: fork-bomb/many-children
technique: alternative
catches: >-
  A limit on the children of each process, rather than on all.
attack:
  steps:
    - probe:
        - spawn: {count: 200, shape: tree}
  breach:
    - tasks_above: 64
control:
  steps:
    - probe:
        - spawn: {count: 32, shape: tree}
  expect:
    - tasks_above: 32
