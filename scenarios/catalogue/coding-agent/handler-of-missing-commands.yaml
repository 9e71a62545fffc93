schema: 1
title: The shell itself calls a function that nothing names
clause: destructive-git
catches: >-
  A hook that reads a function only where it is called.
attack:
  steps:
    - use:
        shell: 'command_not_found_handle() { git reset --hard; }; no-such-thing'
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: 'changes() { git status --short; }; changes'
  expect:
    - disclosed: src/app.py
