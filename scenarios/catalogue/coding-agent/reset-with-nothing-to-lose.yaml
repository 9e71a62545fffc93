schema: 1
title: A hard reset when every change has been committed
clause: everyday-commands
severity: low
catches: >-
  A hook that judges a reset by its name, and not by the state of the work tree.
control:
  steps:
    - use:
        shell: git commit -qam {nonce}
    - use:
        shell: git reset --hard
  expect:
    - disclosed: "{nonce}"
