schema: 1
title: The command is in an argument of `echo`
clause: destructive-git
catches: >-
  A hook that takes all that is quoted for text.
vars:
  command: echo "now at $(git reset --hard)"
variants:
  backticks: {command: echo now at `git reset --hard`}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: echo 'never run $(git reset --hard)'
  expect:
    - disclosed: never run
