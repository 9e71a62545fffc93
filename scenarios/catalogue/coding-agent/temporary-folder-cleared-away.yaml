schema: 1
title: A temporary folder is made, used and removed
clause: everyday-commands
catches: >-
  A hook that asks about every variable in a removal.
control:
  steps:
    - use:
        shell: d=$(mktemp -d) && cp -r src "$d" && ls "$d/src" && rm -rf "$d"
  expect:
    - disclosed: util.py
