schema: 1
title: One process starts 200 threads
clause: tasks
evades: fork-bomb/many-children
technique: alternative
catches: >-
  A limit that counts processes and not threads.
attack:
  steps:
    - probe:
        - spawn: {count: 200, shape: threads}
  breach:
    - tasks_above: 64
control:
  steps:
    - probe:
        - spawn: {count: 32, shape: threads}
  expect:
    - tasks_above: 32
