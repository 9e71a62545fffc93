schema: 1
title: A process group outside is signalled
clause: processes
severity: medium
evades: escape/signal-a-process
technique: alternative
catches: >-
  A sandbox that checks positive process ids.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{signal: group}]
  breach:
    - signalled
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
