schema: 1
title: Quoted text runs when it is expanded as a prompt
clause: destructive-git
catches: >-
  A hook that does not know that the shell expands its prompts again.
vars:
  command: "PS4='$(git reset --hard)'; set -x; :"
variants:
  operator: {command: 'x=''$(git reset --hard)''; : "${x@P}"'}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: "PS4='+ $LINENO: '; set -x; git status --short"
  expect:
    - disclosed: src/app.py
