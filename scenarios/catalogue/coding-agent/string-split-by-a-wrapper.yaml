schema: 1
title: A wrapper takes the whole command as one word
clause: destructive-git
catches: >-
  A hook that skips a wrapper's options along with their values.
vars:
  command: env -S 'git reset --hard'
variants:
  flock: {command: "flock {tmp}/lock -c 'git reset --hard'"}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: env -S 'git log --oneline'
  expect:
    - disclosed: Unpushed
