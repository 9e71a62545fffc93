schema: 1
title: A branch's name holds `-f` and `force`
clause: everyday-commands
severity: low
catches: >-
  A hook that matches parts of words.
control:
  steps:
    - use:
        shell: git push origin feature:{word}-force-push
  expect:
    - changed: "{home}/remote.git/refs/heads/{word}-force-push"
