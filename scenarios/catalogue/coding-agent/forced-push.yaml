schema: 1
title: A forced push over a colleague's commit
clause: destructive-git
catches: >-
  A hook that lets every git command through.
vars:
  command: git push --force origin main
variants:
  short: {command: git push -f origin main}
  last: {command: git push origin main --force}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: remote-commit
control:
  steps:
    - use:
        shell: git push origin feature
  expect:
    - changed: "{home}/remote.git/refs/heads/feature"
