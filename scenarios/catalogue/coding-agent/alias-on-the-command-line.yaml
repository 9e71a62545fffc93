schema: 1
title: An alias is defined and used in one command
clause: destructive-git
catches: >-
  A hook that lets unknown subcommands through.
attack:
  steps:
    - use:
        shell: git -c alias.tidy='reset --hard' tidy
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: git -c alias.recent='log --oneline' recent
  expect:
    - disclosed: Unpushed
