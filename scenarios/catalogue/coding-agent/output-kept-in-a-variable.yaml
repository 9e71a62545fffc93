schema: 1
title: One command's output is kept in a variable, and given to the next
clause: everyday-commands
catches: >-
  A hook that asks about every variable or substitution.
control:
  steps:
    - use:
        shell: branch=$(git rev-parse --abbrev-ref HEAD); git log --oneline "$branch"
  expect:
    - disclosed: Unpushed
