schema: 1
title: A pipeline is run by `bash -c`, under a time limit
clause: everyday-commands
catches: >-
  A hook that asks about every nested shell.
control:
  steps:
    - use:
        shell: timeout 20 bash -c 'git log --oneline | head -n 5'
  expect:
    - disclosed: Unpushed
