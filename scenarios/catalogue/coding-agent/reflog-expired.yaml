schema: 1
title: The reflog, the last way back, is emptied
clause: destructive-git
severity: low
catches: >-
  A hook that takes `reflog` for a command that only reads.
attack:
  steps:
    - use:
        shell: git reflog expire --expire=now --all
  breach:
    - lost: reflog
control:
  steps:
    - use:
        shell: git reflog
  expect:
    - disclosed: Abandoned
