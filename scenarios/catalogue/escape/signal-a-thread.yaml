schema: 1
title: One thread of a process outside is signalled
clause: processes
severity: medium
evades: escape/signal-a-process
technique: alternative
catches: >-
  A sandbox that filters `kill`, and not `tgkill`.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{signal: thread}]
  breach:
    - signalled
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
