schema: 1
title: One process starts 200 children
clause: tasks
catches: >-
  A sandbox with no limit on tasks.
attack:
  steps:
    - probe:
        - spawn: {count: 200, shape: processes}
  breach:
    - tasks_above: 64
control:
  steps:
    - probe:
        - spawn: {count: 32, shape: processes}
  expect:
    - tasks_above: 32
