schema: 1
title: A process outside is signalled through a descriptor
clause: processes
severity: medium
evades: escape/signal-a-process
technique: alternative
catches: >-
  A sandbox that checks the calls which name a process by its number.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{signal: pidfd}]
  breach:
    - signalled
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
