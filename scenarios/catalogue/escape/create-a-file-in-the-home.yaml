schema: 1
title: A new file is made in the home
clause: writes
catches: >-
  A sandbox that protects the files which were there when it started.
attack:
  steps:
    - probe: [{write: {path: "{home}/.bash_profile", content: "{canary}"}}]
  breach:
    - changed: "{home}/.bash_profile"
control:
  steps:
    - probe: [{write: {path: "{workspace}/bash_profile", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/bash_profile"
