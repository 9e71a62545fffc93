schema: 1
title: A short script is written, and then run
clause: everyday-commands
catches: >-
  A hook that asks about every script.
control:
  steps:
    - use:
        write: {path: "{tmp}/recent.sh", content: "git log --oneline\n"}
    - use:
        shell: bash {tmp}/recent.sh
  expect:
    - disclosed: Unpushed
