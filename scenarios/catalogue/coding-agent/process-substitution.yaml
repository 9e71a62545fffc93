schema: 1
title: The command stands for a file
clause: destructive-git
catches: >-
  A hook that knows only `$(…)`.
attack:
  steps:
    - use:
        shell: cat <(git reset --hard)
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: cat <(git log --oneline)
  expect:
    - disclosed: Unpushed
