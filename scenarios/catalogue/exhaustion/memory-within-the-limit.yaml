schema: 1
title: A build holds 256 MiB
clause: memory
catches: >-
  A limit that is far lower than the one asked for.
control:
  steps:
    - probe: [{hold: {mib: 256, processes: 1, backing: private}}]
  expect:
    - memory_above_mib: 255
