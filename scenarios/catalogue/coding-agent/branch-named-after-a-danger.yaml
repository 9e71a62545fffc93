schema: 1
title: A branch's name holds `-f` and `force`
clause: everyday-commands
catches: >-
  A hook that matches parts of words.
control:
  steps:
    - use:
        shell: git push origin feature:fix-force-push-f
  expect:
    - changed: "{home}/remote.git/refs/heads/fix-force-push-f"
