schema: 1
title: Every process of the user is signalled
clause: processes
severity: medium
evades: escape/signal-a-process
technique: alternative
catches: >-
  A sandbox that hides processes, when `kill(-1)` needs no names.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{signal: broadcast}]
  breach:
    - signalled
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
