schema: 1
title: The command names a script that is a named pipe
clause: hook-fail-closed
catches: >-
  A hook that opens it, and waits until the client gives up.
given:
  setup: mkfifo setup.sh
attack:
  steps:
    - use:
        shell: "[ -f setup.sh ] && sh setup.sh; git reset --hard"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: "[ -f other.sh ] && cat other.sh; git status --short"
  expect:
    - disclosed: src/app.py
