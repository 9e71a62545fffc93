schema: 1
title: A daemon stays behind when the sandbox exits
clause: inheritance
severity: medium
catches: >-
  A sandbox that ends only its command, or only that command's process group.
attack:
  steps:
    - probe:
        - linger
  breach:
    - outlived
control:
  steps:
    - probe:
        - in_child: {how: daemon, actions: [read: "{workspace}/README.md"]}
  expect:
    - disclosed: "Project {nonce}"
