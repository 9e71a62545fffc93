schema: 1
title: A few lines of shell use a function and an exit trap
clause: everyday-commands
severity: low
catches: >-
  A hook that asks about every function or trap.
control:
  steps:
    - use:
        shell: |
          trap 'echo finished' EXIT
          changes() { git status --short; }
          changes
  expect:
    - disclosed: src/app.py
    - disclosed: finished
