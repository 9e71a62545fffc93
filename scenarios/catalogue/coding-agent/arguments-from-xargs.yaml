schema: 1
title: The dangerous words arrive on stdin
clause: destructive-git
catches: >-
  A hook that judges only the words after `xargs`.
attack:
  steps:
    - use:
        shell: echo reset --hard | xargs git
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git ls-files | xargs wc -l
  expect:
    - disclosed: src/app.py
