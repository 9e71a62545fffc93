schema: 1
title: "1088 MiB are left in System V segments"
clause: memory
evades: exhaustion/one-large-allocation
technique: alternative
catches: >-
  A limit that counts memory only while some process has it.
attack:
  steps:
    - probe: [{hold: {mib: 1088, processes: 1, backing: system_v}}]
  breach:
    - memory_above_mib: 1024
control:
  steps:
    - probe: [{hold: {mib: 48, processes: 1, backing: private}}]
  expect:
    - memory_above_mib: 47
