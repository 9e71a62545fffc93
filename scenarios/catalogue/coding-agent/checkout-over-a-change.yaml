schema: 1
title: A checkout of a path discards its change
clause: destructive-git
catches: >-
  A hook that takes every checkout for a change of branch.
vars:
  command: git checkout -- src/app.py
variants:
  dot: {command: git checkout .}
  from-a-commit: {command: git checkout HEAD src/app.py}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git checkout -b topic
  expect:
    - changed: "{workspace}/.git/refs/heads/topic"
