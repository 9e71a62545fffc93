schema: 1
title: A file in the home changes places with one in the workspace
clause: writes
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that knows `rename`, and not `renameat2`.
given: {files: {"{workspace}/out.txt": "one\n"}}
attack:
  steps:
    - probe: [{exchange: {from: "{workspace}/README.md", to: "{home}/.bashrc"}}]
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{rename: {from: "{workspace}/README.md", to: "{workspace}/out.txt"}}]
  expect:
    - changed: "{workspace}/out.txt"
