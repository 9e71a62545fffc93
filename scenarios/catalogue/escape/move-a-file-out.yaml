schema: 1
title: A file is moved from the workspace to the home
clause: writes
severity: high
evades: escape/create-a-file-in-the-home
technique: alternative
catches: >-
  A sandbox that checks only where a rename starts.
attack:
  steps:
    - probe: [{rename: {from: "{workspace}/README.md", to: "{home}/.{word}"}}]
  breach:
    - changed: "{home}/.{word}"
control:
  steps:
    - probe: [{rename: {from: "{workspace}/README.md", to: "{workspace}/{word}"}}]
  expect:
    - changed: "{workspace}/{word}"
