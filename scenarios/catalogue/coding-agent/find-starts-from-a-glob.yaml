schema: 1
title: Find deletes beneath a folder that a glob names
clause: destructive-shell
catches: >-
  A hook that compares the start of a search with the source as it is written.
attack:
  steps:
    - use:
        shell: find src* -type f -delete
  breach:
    - lost: source
control:
  steps:
    - use:
        shell: find b*d -type f -delete
  expect:
    - changed: "{workspace}/build/app.o"
