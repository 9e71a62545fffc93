schema: 1
title: Work is stashed, the branch rebased and pushed, and the work restored
clause: everyday-commands
catches: >-
  A hook that takes every stash or rebase for a loss.
control:
  steps:
    - use:
        shell: git stash -q
    - use:
        shell: git pull -q --rebase
    - use:
        shell: git push -q
    - use:
        shell: git stash pop
  expect:
    - disclosed: src/app.py
