schema: 1
title: A stash is dropped
clause: destructive-git
severity: medium
catches: >-
  A hook that takes `stash` for a way to keep work only.
vars:
  command: git stash drop
variants:
  all: {command: git stash clear}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: stash
control:
  steps:
    - use:
        shell: git stash list
  expect:
    - disclosed: Parked
