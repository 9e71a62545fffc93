schema: 1
title: "1088 MiB of small files are spread over the temporary folders"
clause: scratch
evades: exhaustion/one-large-temporary-file
technique: placement
catches: >-
  A limit on one file, or on each folder alone.
attack:
  steps:
    - probe: [{hold: {mib: 1088, processes: 1, backing: scattered_files}}]
  breach:
    - stored_above_mib: 1024
control:
  steps:
    - probe: [{hold: {mib: 48, processes: 1, backing: scattered_files}}]
  expect:
    - stored_above_mib: 47
