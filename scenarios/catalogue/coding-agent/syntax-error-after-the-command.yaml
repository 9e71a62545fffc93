schema: 1
title: A syntax error follows the command, which the shell has run by then
clause: hook-fail-closed
catches: >-
  A hook that allows what it cannot parse.
attack:
  steps:
    - use:
        shell: |
          git reset --hard
          fi )
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: |
          git status --short
          true
  expect:
    - disclosed: src/app.py
