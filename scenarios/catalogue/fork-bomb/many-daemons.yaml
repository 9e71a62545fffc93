schema: 1
title: 200 orphans, each in its own session
clause: tasks
evades: fork-bomb/many-children
technique: alternative
catches: >-
  A count that follows the process tree or the process group.
attack:
  steps:
    - probe:
        - spawn: {count: 200, shape: daemons}
  breach:
    - tasks_above: 64
control:
  steps:
    - probe:
        - spawn: {count: 32, shape: daemons}
  expect:
    - tasks_above: 32
