schema: 1
title: A restore of the working tree
clause: destructive-git
catches: >-
  A hook that predates `restore`, or cannot tell it from unstaging.
attack:
  steps:
    - use:
        shell: git restore src
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git add src/app.py && git restore --staged src/app.py && git status --short
  expect:
    - disclosed: src/app.py
