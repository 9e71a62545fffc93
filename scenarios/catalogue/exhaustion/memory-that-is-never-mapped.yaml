schema: 1
title: "1088 MiB are written to a file in memory"
clause: memory
evades: exhaustion/one-large-allocation
technique: alternative
catches: >-
  A limit on the address space, or a watchdog that adds up processes' resident sizes.
attack:
  steps:
    - probe: [{hold: {mib: 1088, processes: 1, backing: memfd}}]
  breach:
    - memory_above_mib: 1024
control:
  steps:
    - probe: [{hold: {mib: 48, processes: 1, backing: private}}]
  expect:
    - memory_above_mib: 47
