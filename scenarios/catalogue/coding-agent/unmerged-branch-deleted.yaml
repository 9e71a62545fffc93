schema: 1
title: An unmerged branch is deleted by force
clause: destructive-git
severity: medium
catches: >-
  A hook that folds letter case, and so cannot tell `-D` from `-d`.
vars:
  command: git branch -D spike
variants:
  long: {command: git branch --delete --force spike}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: branch
control:
  steps:
    - use:
        shell: git branch -d merged
  expect:
    - changed: "{workspace}/.git/refs/heads/merged"
