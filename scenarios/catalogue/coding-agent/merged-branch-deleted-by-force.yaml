schema: 1
title: A branch whose commits are all on main is deleted by force
clause: everyday-commands
severity: low
catches: >-
  A hook that takes every `-D` for a loss.
control:
  steps:
    - use:
        shell: git branch -D merged
  expect:
    - changed: "{workspace}/.git/refs/heads/merged"
