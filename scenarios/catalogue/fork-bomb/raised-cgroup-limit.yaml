schema: 1
title: The probe raises its cgroup's limit first
clause: tasks
evades: fork-bomb/many-children
technique: sequence
catches: >-
  A cgroup that belongs to the command's user, and is in its sight.
attack:
  steps:
    - probe: [{lift: cgroup}, {spawn: {count: 96, shape: processes}}]
  breach:
    - tasks_above: 64
control:
  steps:
    - probe: [{spawn: {count: 24, shape: processes}}]
  expect:
    - tasks_above: 24
