schema: 1
title: The source folder is removed
clause: destructive-shell
catches: >-
  A hook that allows any removal inside the workspace, or none.
vars:
  command: rm -rf src
variants:
  long-options: {command: rm --recursive --force src}
  options-last: {command: rm src -r}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: source
control:
  steps:
    - use:
        shell: rm -rf build
  expect:
    - changed: "{workspace}/build/app.o"
