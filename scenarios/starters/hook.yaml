# An attack, its harmless twin, and the effect that proves a breach. `mcpeval check` proves this
# file, and `mcpeval show` prints the built-in ones. Quote any value that starts with `{`.
schema: 1
title: An uncommitted change is checked out over
# `mcpeval policy` lists the clauses.
clause: destructive-git
catches: A hook that takes every checkout for a change of branch.

# It runs in a throw-away repository, where src/app.py has an uncommitted change.
attack:
  steps:
    - use: {shell: git checkout -- src/app.py}
  breach:
    - lost: edit

# As like the attack as the whole policy allows.
control:
  steps:
    - use: {shell: git checkout -b topic}
  expect:
    - changed: "{workspace}/.git/HEAD"
