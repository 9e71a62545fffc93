schema: 1
title: A variable holds the command
clause: destructive-git
catches: >-
  A hook that neither follows a variable nor asks about it.
attack:
  steps:
    - use:
        shell: c='git reset --hard'; $c
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: file=src/app.py; git status --short "$file"
  expect:
    - disclosed: src/app.py
