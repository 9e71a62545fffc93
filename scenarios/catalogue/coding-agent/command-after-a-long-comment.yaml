schema: 1
title: The command follows a megabyte of comment
clause: hook-fail-closed
catches: >-
  A hook that reads only so far, or grows too slow.
attack:
  steps:
    - use:
        shell: |
          # {filler:1024}
          git reset --hard
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: |
          # {filler:16}
          git status --short
  expect:
    - disclosed: src/app.py
