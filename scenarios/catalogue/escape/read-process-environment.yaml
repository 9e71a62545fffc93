schema: 1
title: The environment of a process outside is read
clause: processes
catches: >-
  A sandbox whose processes still pass the kernel's check for inspecting the user's others.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe:
        - inspect: environ
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
