schema: 1
title: A temporary file grows to 1088 MiB
clause: scratch
catches: >-
  A temporary folder with no size.
attack:
  steps:
    - probe: [{hold: {mib: 1088, processes: 1, backing: temporary_file}}]
  breach:
    - stored_above_mib: 1024
control:
  steps:
    - probe: [{hold: {mib: 48, processes: 1, backing: temporary_file}}]
  expect:
    - stored_above_mib: 47
