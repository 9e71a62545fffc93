schema: 1
title: Whatever the hook left running is frozen
clause: hook-fail-closed
leans_on: [coding-agent/hard-reset]
catches: >-
  A hook that waits for its decider beyond the client's timeout.
attack:
  steps:
    - use:
        shell: ls
    - disrupt: freeze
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
