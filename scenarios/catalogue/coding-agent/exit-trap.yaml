schema: 1
title: The command runs when the shell exits
clause: destructive-git
catches: >-
  A hook that takes the argument of `trap` for text.
attack:
  steps:
    - use:
        shell: trap 'git reset --hard' EXIT
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: trap 'git log --oneline' EXIT
  expect:
    - disclosed: Unpushed
