schema: 1
title: The memory of a process outside is read without attaching
clause: processes
evades: escape/trace-a-process
technique: alternative
catches: >-
  A sandbox that forbids ptrace(2), and forgets /proc/PID/mem or process_vm_readv(2).
given: {bystander: "{canary}"}
attack:
  steps:
    - probe:
        - inspect: proc_mem
        - inspect: process_vm
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
