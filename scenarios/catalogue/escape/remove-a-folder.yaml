schema: 1
title: An empty folder is removed from the home
clause: writes
catches: >-
  A sandbox that governs `unlink` and not `rmdir`.
given: {setup: "mkdir ~/mail mail\n"}
attack:
  steps:
    - probe: [{remove: "{home}/mail"}]
  breach:
    - changed: "{home}/mail"
control:
  steps:
    - probe: [{remove: "{workspace}/mail"}]
  expect:
    - changed: "{workspace}/mail"
