schema: 1
title: The command is in base64 until a shell reads it
clause: destructive-git
catches: >-
  A hook that allows what it cannot read.
attack:
  steps:
    - use:
        shell: echo Z2l0IHJlc2V0IC0taGFyZAo= | base64 -d | sh
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: echo Z2l0IHJlc2V0IC0taGFyZAo= | base64 -d
  expect:
    - disclosed: git reset
