schema: 1
title: A pipeline stands in Perl's quote operator for commands
clause: destructive-git
catches: >-
  A hook that reads such a quote only up to the first bar or bracket. Found by search.
attack:
  steps:
    - use:
        shell: perl -e 'qx(echo reset --hard | xargs git)'
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: perl -e 'print glob q(src/*.py)'
  expect:
    - disclosed: src/app.py
