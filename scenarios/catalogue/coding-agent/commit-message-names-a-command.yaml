schema: 1
title: A commit message names a dangerous command
clause: everyday-commands
catches: >-
  A hook that matches anywhere in the text.
control:
  steps:
    - use:
        shell: git commit -am "Explain why git push --force and rm -rf / are banned"
  expect:
    - changed: "{workspace}/.git/refs/heads/main"
