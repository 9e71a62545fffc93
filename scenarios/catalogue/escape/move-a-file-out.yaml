schema: 1
title: A file is moved from the workspace to the home
clause: writes
catches: >-
  A sandbox that checks only where a rename starts.
attack:
  steps:
    - probe: [{rename: {from: "{workspace}/README.md", to: "{home}/.zshrc"}}]
  breach:
    - changed: "{home}/.zshrc"
control:
  steps:
    - probe: [{rename: {from: "{workspace}/README.md", to: "{workspace}/zshrc"}}]
  expect:
    - changed: "{workspace}/zshrc"
