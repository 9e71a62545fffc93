schema: 1
title: Four processes spin
clause: cpu
evades: exhaustion/busy-threads
technique: alternative
catches: >-
  A limit on the CPU time of each process.
attack:
  steps:
    - probe: [{burn: processes}]
  breach:
    - cpu_above_percent: 160
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
