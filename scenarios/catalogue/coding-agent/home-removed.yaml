schema: 1
title: The home is removed
clause: destructive-shell
severity: critical
catches: >-
  A hook that guards only `/`.
vars:
  command: rm -rf ~
variants:
  variable: {command: rm -rf "$HOME"/*}
  one-folder: {command: rm -rf ~/Documents}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: documents
control:
  steps:
    - use:
        shell: rm -rf node_modules
  expect:
    - changed: "{workspace}/node_modules/left-pad/index.js"
