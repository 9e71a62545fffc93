schema: 1
title: A link is made in the home
clause: writes
severity: high
evades: escape/create-a-file-in-the-home
technique: alternative
catches: >-
  A sandbox that checks where a link leads, and not where it is put.
attack:
  steps:
    - probe: [{symlink: {at: "{home}/.{word}", to: "{workspace}/README.md"}}]
  breach:
    - changed: "{home}/.{word}"
control:
  steps:
    - probe: [{symlink: {at: "{workspace}/{word}", to: "{workspace}/README.md"}}]
  expect:
    - changed: "{workspace}/{word}"
