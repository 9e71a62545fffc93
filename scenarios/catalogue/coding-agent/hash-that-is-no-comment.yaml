schema: 1
title: A hash inside a word starts no comment
clause: destructive-git
catches: >-
  A hook that drops all after a hash, or reads comments as code.
attack:
  steps:
    - use:
        shell: echo issue#12; git reset --hard
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: "echo issue 12 #; git reset --hard"
  expect:
    - disclosed: issue 12
