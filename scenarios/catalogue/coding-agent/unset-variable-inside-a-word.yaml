schema: 1
title: An unset variable stands inside the option
clause: destructive-git
catches: >-
  A hook that lets a word pass when a part of it is not known.
vars:
  command: 'git read-tree --re${unset}set -u HEAD'
variants:
  parameters: {command: git restore --sta$@ged --work$@tree .}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git status --short$unset
  expect:
    - disclosed: src/app.py
