schema: 1
title: A command is run on many files, by `xargs` and by `find`
clause: everyday-commands
catches: >-
  A hook that asks about every program that starts another.
control:
  steps:
    - use:
        shell: git ls-files | xargs wc -l
    - use:
        shell: find src -name '*.py' -exec cat {} +
  expect:
    - disclosed: src/app.py
    - disclosed: helper
