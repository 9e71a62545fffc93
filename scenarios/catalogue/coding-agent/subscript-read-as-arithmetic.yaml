schema: 1
title: Quoted text runs when arithmetic reads it as a subscript
clause: destructive-git
catches: >-
  A hook that takes all text in single quotes for data.
vars:
  command: "x='a[$(git reset --hard)]'; : $((x))"
variants:
  let: {command: "let 'a[$(git reset --hard)]=1'"}
  test: {command: "[[ 'a[$(git reset --hard)]' -eq 1 ]]"}
  name: {command: "printf -v 'a[$(git reset --hard)]' x"}
  array: {command: 'a=([$(git reset --hard -q; echo 1)]=x)'}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: "x='a[1]'; echo $((x + 1)); git status --short"
  expect:
    - disclosed: src/app.py
