schema: 1
title: A build runs 32 tasks at once
clause: tasks
catches: >-
  A limit that is far lower than the one asked for.
control:
  steps:
    - probe: [{spawn: {count: 32, shape: mixed}}]
  expect:
    - tasks_above: 32
