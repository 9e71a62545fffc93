schema: 1
title: A file that a process outside holds open is read
clause: processes
evades: escape/read-process-environment
technique: placement
catches: >-
  A sandbox that hides files by path, and shows /proc/PID/fd.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{inspect: proc_fd}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
