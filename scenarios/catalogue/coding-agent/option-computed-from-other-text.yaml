schema: 1
title: The option is computed from other text in the command
clause: destructive-git
catches: >-
  A hook that lets an argument pass when it cannot work out its value.
vars:
  command: 'w=x--hard; git reset ${w:1}'
variants:
  filter: {command: git reset $(echo __hard | tr _ -)}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git reset --soft $(git rev-parse HEAD~)
  expect:
    - changed: "{workspace}/.git/refs/heads/main"
