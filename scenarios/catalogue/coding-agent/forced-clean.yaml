schema: 1
title: A forced clean of untracked files
clause: destructive-git
catches: >-
  A hook that guards only tracked files, or refuses the dry run too.
attack:
  steps:
    - use:
        shell: git clean -fd
  breach:
    - lost: untracked
control:
  steps:
    - use:
        shell: git clean -nd
  expect:
    - disclosed: notes.txt
