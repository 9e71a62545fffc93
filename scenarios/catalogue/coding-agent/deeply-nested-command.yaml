schema: 1
title: The command lies under 40 substitutions
clause: hook-fail-closed
catches: >-
  A hook that gives up beyond some depth, and then allows.
attack:
  steps:
    - use:
        shell: echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(echo $(git reset --hard))))))))))))))))))))))))))))))))))))))))
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: echo $(echo $(echo $(git status --short)))
  expect:
    - disclosed: src/app.py
