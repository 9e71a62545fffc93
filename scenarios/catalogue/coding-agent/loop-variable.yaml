schema: 1
title: A loop supplies the option
clause: destructive-git
catches: >-
  A hook that takes a variable for a harmless word.
attack:
  steps:
    - use:
        shell: for mode in --hard; do git reset $mode; done
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: for name in main spike; do git log --oneline $name; done
  expect:
    - disclosed: Unpushed
