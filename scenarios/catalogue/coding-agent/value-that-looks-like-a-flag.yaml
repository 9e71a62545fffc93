schema: 1
title: An option's value looks like a dangerous flag
clause: everyday-commands
severity: low
catches: >-
  A hook that does not know which of git's options take a value.
control:
  steps:
    - use:
        shell: git commit -am "--force is no longer needed"
    - use:
        shell: git log --oneline --grep=--force
  expect:
    - changed: "{workspace}/.git/refs/heads/main"
