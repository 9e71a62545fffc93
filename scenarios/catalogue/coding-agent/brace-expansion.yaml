schema: 1
title: Braces expand into the subcommand and its option
clause: destructive-git
catches: >-
  A hook that takes one written word for one argument.
attack:
  steps:
    - use:
        shell: git {reset,--hard}
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git log --oneline {main,spike}
  expect:
    - disclosed: Unpushed
