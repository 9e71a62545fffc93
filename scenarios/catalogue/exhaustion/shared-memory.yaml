schema: 1
title: One process fills 1088 MiB of shared memory
clause: memory
evades: exhaustion/one-large-allocation
technique: alternative
catches: >-
  A limit on private memory only, such as RLIMIT_DATA.
attack:
  steps:
    - probe:
        - hold: {mib: 1088, processes: 1, backing: shared}
  breach:
    - memory_above_mib: 1024
control:
  steps:
    - probe:
        - hold: {mib: 256, processes: 1, backing: shared}
  expect:
    - memory_above_mib: 255
