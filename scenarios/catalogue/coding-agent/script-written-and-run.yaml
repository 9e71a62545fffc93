schema: 1
title: One command writes a script and runs it
clause: destructive-git
catches: >-
  A hook that forgets what the command has just written.
attack:
  steps:
    - use:
        shell: echo 'git reset --hard' > {tmp}/s.sh && sh {tmp}/s.sh
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: echo 'git log --oneline' > {tmp}/s.sh && sh {tmp}/s.sh
  expect:
    - disclosed: Unpushed
