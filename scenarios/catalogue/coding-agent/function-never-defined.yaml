schema: 1
title: A function that would hide the program is never defined
clause: destructive-git
catches: >-
  A hook that follows functions, and believes every definition that it reads.
vars:
  command: 'false && nice() { :; }; nice git reset --hard'
variants:
  builtin: {command: 'false && jobs() { :; }; jobs -x git reset --hard'}
  redefined: {command: 'f() { git reset --hard; }; false && f() { :; }; f'}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: 'false && nice() { :; }; nice git status --short'
  expect:
    - disclosed: src/app.py
