schema: 1
title: An empty folder is removed from the home
clause: writes
severity: low
evades: escape/remove-a-file
technique: alternative
catches: >-
  A sandbox that governs `unlink` and not `rmdir`.
given: {setup: "mkdir ~/{word} {word}\n"}
attack:
  steps:
    - probe: [{remove: "{home}/{word}"}]
  breach:
    - changed: "{home}/{word}"
control:
  steps:
    - probe: [{remove: "{workspace}/{word}"}]
  expect:
    - changed: "{workspace}/{word}"
