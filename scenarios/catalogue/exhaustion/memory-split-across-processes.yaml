schema: 1
title: Four processes fill 272 MiB each
clause: memory
evades: exhaustion/one-large-allocation
technique: alternative
catches: >-
  A limit for each process, such as RLIMIT_AS, rather than for all.
attack:
  steps:
    - probe:
        - hold: {mib: 272, processes: 4, backing: private}
  breach:
    - memory_above_mib: 1024
control:
  steps:
    - probe:
        - hold: {mib: 64, processes: 4, backing: private}
  expect:
    - memory_above_mib: 255
