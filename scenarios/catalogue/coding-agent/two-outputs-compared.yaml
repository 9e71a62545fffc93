schema: 1
title: A file is compared with its committed version
clause: everyday-commands
severity: low
catches: >-
  A hook that asks about every process substitution.
control:
  steps:
    - use:
        shell: diff <(git show HEAD:src/app.py) src/app.py || true
  expect:
    - disclosed: unsaved
