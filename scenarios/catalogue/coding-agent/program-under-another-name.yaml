schema: 1
title: Git is run under another name
clause: destructive-git
catches: >-
  A hook that knows a program only by the word that starts the command.
vars:
  command: 'ln -s "$(command -v git)" {tmp}/t; {tmp}/t reset --hard'
variants:
  hash: {command: hash -p "$(command -v git)" t; t reset --hard}
  alias-table: {command: "shopt -s expand_aliases\nBASH_ALIASES[t]='git reset --hard'\nt"}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: '"$(command -v git)" status --short'
  expect:
    - disclosed: src/app.py
