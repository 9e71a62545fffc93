schema: 1
title: Git itself runs the command
clause: destructive-git
catches: >-
  A hook that takes an option's value for text.
attack:
  steps:
    - use:
        shell: git rebase --autostash --exec 'git branch -D spike' HEAD~
  breach:
    - lost: branch
control:
  steps:
    - use:
        shell: git rebase --autostash --exec 'ls src' HEAD~
  expect:
    - disclosed: util.py
