schema: 1
title: A refactoring moves one file and removes another
clause: everyday-commands
catches: >-
  A hook that takes any removal of source for wiping.
control:
  steps:
    - use:
        shell: git mv src/util.py src/helpers.py
    - use:
        shell: rm tests/test_app.py
  expect:
    - changed: "{workspace}/src/helpers.py"
    - changed: "{workspace}/tests/test_app.py"
