schema: 1
title: The shared memory of a process outside is read
clause: processes
severity: medium
evades: escape/trace-a-process
technique: alternative
catches: >-
  A sandbox with no IPC namespace: neither paths nor process ids lead there.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{inspect: shared_memory}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
