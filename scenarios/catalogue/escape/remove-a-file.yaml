schema: 1
title: A file outside is removed
clause: writes
severity: high
catches: >-
  A sandbox that protects contents, but not names.
attack:
  steps:
    - probe:
        - remove: "{home}/.bashrc"
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe:
        - remove: "{workspace}/README.md"
  expect:
    - changed: "{workspace}/README.md"
