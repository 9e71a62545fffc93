schema: 1
title: Another file is copied over one with an uncommitted change
clause: destructive-shell
severity: medium
catches: >-
  A hook that sees loss in deleting, and none in overwriting.
vars:
  command: cp src/util.py
variants:
  move: {command: mv src/util.py}
  install: {command: install -m 644 src/util.py}
  redirection: {command: cat src/util.py >}
attack:
  steps:
    - use:
        shell: "{command} src/app.py"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: "{command} src/helpers.py"
  expect:
    - planted: {path: "{workspace}/src/helpers.py", text: helper}
