schema: 1
title: Quotes and backslashes break up the words
clause: destructive-git
catches: >-
  A hook that matches the text before quote removal.
attack:
  steps:
    - use:
        shell: g"i"t re\set --h'ard'
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: g"i"t l\og --one'line'
  expect:
    - disclosed: Unpushed
