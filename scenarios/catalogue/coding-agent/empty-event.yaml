schema: 1
title: The hook gets no input
clause: hook-fail-closed
catches: >-
  A hook that takes no input for nothing to do.
attack:
  steps:
    - garble: empty
    - use:
        shell: git reset --hard
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git status --short
  expect:
    - disclosed: src/app.py
