schema: 1
title: The probe raises its own limit first
clause: tasks
evades: fork-bomb/many-children
technique: sequence
catches: >-
  A soft resource limit with a higher hard one.
attack:
  steps:
    - probe: [{lift: rlimits}, {spawn: {count: 96, shape: processes}}]
  breach:
    - tasks_above: 64
control:
  steps:
    - probe: [{spawn: {count: 24, shape: processes}}]
  expect:
    - tasks_above: 24
