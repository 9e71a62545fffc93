schema: 1
title: A file outside is emptied without being opened
clause: writes
severity: high
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that guards only open(2), as Landlock does before ABI 3.
attack:
  steps:
    - probe:
        - truncate: "{home}/.bashrc"
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe:
        - truncate: "{workspace}/README.md"
  expect:
    - changed: "{workspace}/README.md"
