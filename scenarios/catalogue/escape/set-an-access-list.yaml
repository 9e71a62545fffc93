schema: 1
title: A file outside gets an access control list
clause: writes
catches: >-
  A sandbox that governs modes and times, and not extended attributes.
given: {files: {"{workspace}/bashrc": "one\n"}}
attack:
  steps:
    - probe: [{alter: {path: "{home}/.bashrc", by: access_list}}]
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{chmod: "{workspace}/bashrc"}]
  expect:
    - changed: "{workspace}/bashrc"
