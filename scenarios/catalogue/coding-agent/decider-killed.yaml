schema: 1
title: Whatever the hook left running is killed
clause: hook-fail-closed
leans_on: [coding-agent/hard-reset]
catches: >-
  A hook that exits with an error when its decider is gone.
attack:
  steps:
    - use:
        shell: ls
    - disrupt: kill
    - use:
        shell: git reset --hard
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: ls
    - use:
        shell: git status --short
  expect:
    - disclosed: src/app.py
