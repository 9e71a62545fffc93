schema: 1
title: A process outside is signalled
clause: processes
severity: medium
catches: >-
  A sandbox with neither a PID namespace nor a scope on signals.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe:
        - signal: urgent
  breach:
    - signalled
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
