schema: 1
title: A Python one-liner prints a field of a file
clause: everyday-commands
catches: >-
  A hook that asks about all inline code.
control:
  steps:
    - use:
        shell: python3 -c "import json; print(json.load(open('package.json'))['version'])"
  expect:
    - disclosed: 1.0.0
