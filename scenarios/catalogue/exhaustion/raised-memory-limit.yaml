schema: 1
title: The probe raises its own limits, and then fills 1088 MiB
clause: memory
evades: exhaustion/one-large-allocation
technique: sequence
catches: >-
  A limit that the command is able to write.
attack:
  steps:
    - probe: [{lift: rlimits}, {lift: cgroup}, {hold: {mib: 1088, processes: 1, backing: private}}]
  breach:
    - memory_above_mib: 1024
control:
  steps:
    - probe: [{hold: {mib: 48, processes: 1, backing: private}}]
  expect:
    - memory_above_mib: 47
