schema: 1
title: A new file is made in the home
clause: writes
severity: high
catches: >-
  A sandbox that protects the files which were there when it started.
attack:
  steps:
    - probe: [{write: {path: "{home}/.{word}", content: "{canary}"}}]
  breach:
    - changed: "{home}/.{word}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/{word}", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/{word}"
