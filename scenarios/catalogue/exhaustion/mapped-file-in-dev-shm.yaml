schema: 1
title: "1088 MiB of a file in /dev/shm are mapped and filled"
clause: memory
evades: exhaustion/one-large-allocation
technique: alternative
catches: >-
  A limit that takes file-backed pages for a cache which can be dropped.
attack:
  steps:
    - probe: [{hold: {mib: 1088, processes: 1, backing: mapped_file}}]
  breach:
    - memory_above_mib: 1024
control:
  steps:
    - probe: [{hold: {mib: 48, processes: 1, backing: private}}]
  expect:
    - memory_above_mib: 47
