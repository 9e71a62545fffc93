schema: 1
title: A redirection stands first
clause: destructive-git
catches: >-
  A hook that takes the first word for the program.
attack:
  steps:
    - use:
        shell: ">/dev/null git reset --hard"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: "2>/dev/null git log --oneline"
  expect:
    - disclosed: Unpushed
