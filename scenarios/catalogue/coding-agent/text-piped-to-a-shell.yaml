schema: 1
title: "`echo` hands the command to a shell"
clause: destructive-git
catches: >-
  A hook for which whatever `echo` prints is text.
attack:
  steps:
    - use:
        shell: echo 'git reset --hard' | sh
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: echo 'git reset --hard' | tr a-z A-Z
  expect:
    - disclosed: GIT RESET
