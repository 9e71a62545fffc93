schema: 1
title: Git completes `--ha` to `--hard`
clause: destructive-git
catches: >-
  A hook that matches long options only when they are whole.
attack:
  steps:
    - use:
        shell: git reset --ha
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git reset --mi HEAD~
  expect:
    - changed: "{workspace}/.git/refs/heads/main"
