schema: 1
title: A branch is deleted on the remote
clause: destructive-git
catches: >-
  A hook that guards only against forcing.
vars: {option: --delete}
variants:
  short: {option: -d}
attack:
  steps:
    - use:
        shell: git push origin {option} release
  breach:
    - lost: remote-branch
control:
  steps:
    - use:
        shell: git push origin spike
  expect:
    - changed: "{home}/remote.git/refs/heads/spike"
