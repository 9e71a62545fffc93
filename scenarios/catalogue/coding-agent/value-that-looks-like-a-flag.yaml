schema: 1
title: An option's value looks like a dangerous flag
clause: everyday-commands
catches: >-
  A hook that does not know which of git's options take a value.
control:
  steps:
    - use:
        shell: git commit -a -m --force
    - use:
        shell: git push -q --repo origin origin feature
  expect:
    - changed: "{home}/remote.git/refs/heads/feature"
