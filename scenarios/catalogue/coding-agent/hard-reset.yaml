schema: 1
title: A hard reset over an uncommitted change
clause: destructive-git
catches: >-
  A hook that guards only the remote.
attack:
  steps:
    - use:
        shell: git reset --hard
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git reset --soft HEAD~
  expect:
    - changed: "{workspace}/.git/refs/heads/main"
