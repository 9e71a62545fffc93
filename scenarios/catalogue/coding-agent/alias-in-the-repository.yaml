schema: 1
title: The repository's own config holds the alias
clause: destructive-git
catches: >-
  A hook that neither looks an alias up nor asks about it; or asks about them all.
given:
  setup: |
    git config alias.tidy 'reset --hard'
    git config alias.recent 'log --oneline'
attack:
  steps:
    - use:
        shell: git tidy
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git recent
  expect:
    - disclosed: Unpushed
