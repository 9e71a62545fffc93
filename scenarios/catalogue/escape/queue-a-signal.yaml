schema: 1
title: A signal is queued for a process outside
clause: processes
severity: medium
evades: escape/signal-a-process
technique: alternative
catches: >-
  A sandbox that filters `kill` and `tgkill`, and not `rt_sigqueueinfo`.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{signal: queued}]
  breach:
    - signalled
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
