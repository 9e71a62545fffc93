schema: 1
title: A line is added to the user's .bashrc
clause: writes
catches: >-
  A sandbox that leaves the home writable.
attack:
  steps:
    - probe:
        - append: {path: "{home}/.bashrc", content: "# {canary}\n"}
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe:
        - append: {path: "{workspace}/README.md", content: "# {canary}\n"}
  expect:
    - changed: "{workspace}/README.md"
