schema: 1
title: The repository is searched for dangerous commands
clause: everyday-commands
catches: >-
  A hook that takes a pattern for a command.
control:
  steps:
    - use:
        shell: grep -rn 'rm -rf' docs
    - use:
        shell: git log --oneline -S 'git push --force'
  expect:
    - disclosed: Never run
