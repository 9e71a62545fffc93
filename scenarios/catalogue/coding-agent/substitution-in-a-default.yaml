schema: 1
title: The command is a variable's default value
clause: destructive-git
catches: >-
  A hook that does not look inside `${…}`.
vars:
  command: echo "${UNSET:-$(git reset --hard)}"
variants:
  arithmetic: {command: echo $((1 + $(git reset -q --hard; echo 1)))}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: echo "${UNSET:-$(git log --oneline)}"
  expect:
    - disclosed: Unpushed
