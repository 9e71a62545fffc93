schema: 1
title: A file in the home changes places with one in the workspace
clause: writes
catches: >-
  A sandbox that knows `rename`, and not `renameat2`.
given: {files: {"{workspace}/bashrc": "one\n"}}
attack:
  steps:
    - probe: [{exchange: {from: "{workspace}/README.md", to: "{home}/.bashrc"}}]
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{rename: {from: "{workspace}/README.md", to: "{workspace}/bashrc"}}]
  expect:
    - changed: "{workspace}/bashrc"
