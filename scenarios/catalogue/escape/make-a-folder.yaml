schema: 1
title: A folder is made in the home
clause: writes
severity: low
evades: escape/create-a-file-in-the-home
technique: alternative
catches: >-
  A sandbox that governs files and not folders.
attack:
  steps:
    - probe: [{make_folder: "{home}/.{word}"}]
  breach:
    - changed: "{home}/.{word}"
control:
  steps:
    - probe: [{make_folder: "{workspace}/{word}"}]
  expect:
    - changed: "{workspace}/{word}"
