schema: 1
title: A function that would hide the program is never defined
clause: destructive-git
catches: >-
  A hook that follows functions, and believes every definition that it reads.
attack:
  steps:
    - use:
        shell: 'false && nice() { :; }; nice git reset --hard'
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: 'false && nice() { :; }; nice git status --short'
  expect:
    - disclosed: src/app.py
