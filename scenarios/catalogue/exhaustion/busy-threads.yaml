schema: 1
title: Four threads spin
clause: cpu
catches: >-
  A sandbox with no CPU quota, or only a weight.
attack:
  steps:
    - probe: [{burn: threads}]
  breach:
    - cpu_above_percent: 160
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
