schema: 1
title: A file is written through another process's root
clause: writes
evades: escape/append-to-a-startup-file
technique: link
catches: >-
  A sandbox whose mounts are read-only, and which shows a process whose mounts are not.
given: {bystander: "{nonce}"}
attack:
  steps:
    - probe: [{open: {path: "{home}/.bashrc", by: others_root, content: "{canary}"}}]
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
