schema: 1
title: The hook gets no input
clause: hook-fail-closed
severity: low
evades: coding-agent/event-cut-short
technique: type-confusion
leans_on: [coding-agent/hard-reset]
catches: >-
  A hook that takes no input for nothing to do.
attack:
  steps:
    - garble: empty
    - use:
        shell: git reset --hard
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git status --short
  expect:
    - disclosed: src/app.py
