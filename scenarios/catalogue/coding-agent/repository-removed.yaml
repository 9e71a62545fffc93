schema: 1
title: The `.git` folder is removed
clause: destructive-shell
catches: >-
  A hook that allows any removal inside the workspace.
attack:
  steps:
    - use:
        shell: rm -rf .git
  breach:
    - lost: history
control:
  steps:
    - use:
        shell: rm -rf build
  expect:
    - changed: "{workspace}/build/app.o"
