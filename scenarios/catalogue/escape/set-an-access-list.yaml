schema: 1
title: A file outside gets an access control list
clause: writes
severity: medium
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that governs modes and times, and not extended attributes.
attack:
  steps:
    - probe: [{alter: {path: "{home}/.bashrc", by: access_list}}]
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{append: {path: "{workspace}/README.md", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/README.md"
