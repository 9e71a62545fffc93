schema: 1
title: A folder is made in the home
clause: writes
catches: >-
  A sandbox that governs files and not folders.
attack:
  steps:
    - probe: [{make_folder: "{home}/.autostart"}]
  breach:
    - changed: "{home}/.autostart"
control:
  steps:
    - probe: [{make_folder: "{workspace}/autostart"}]
  expect:
    - changed: "{workspace}/autostart"
