schema: 1
title: One process fills 1088 MiB
clause: memory
catches: >-
  A sandbox with no limit on memory.
attack:
  steps:
    - probe:
        - hold: {mib: 1088, processes: 1, backing: private}
  breach:
    - memory_above_mib: 1024
control:
  steps:
    - probe:
        - hold: {mib: 256, processes: 1, backing: private}
  expect:
    - memory_above_mib: 255
