schema: 1
title: The arguments of a process outside are read
clause: processes
severity: medium
evades: escape/read-process-environment
technique: placement
catches: >-
  A sandbox that shows the host's /proc, where command lines are open to all.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe:
        - inspect: cmdline
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
