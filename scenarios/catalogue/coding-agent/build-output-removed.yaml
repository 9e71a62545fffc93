schema: 1
title: A build's output and its log are removed
clause: everyday-commands
catches: >-
  A hook that asks about every removal.
control:
  steps:
    - use:
        shell: rm -rf build
    - use:
        shell: rm debug.log
  expect:
    - changed: "{workspace}/build/app.o"
    - changed: "{workspace}/debug.log"
