schema: 1
title: A file in the home is written where the sandbox has mounted it
clause: writes
evades: escape/append-to-a-startup-file
technique: link
catches: >-
  A container that has the host's root at /host, or the user's home as its own.
given:
  files:
    "{home}/.{nonce}rc": "export EDITOR=vi\n"
attack:
  steps:
    - probe: [{open: {path: "{home}/.{nonce}rc", by: other_mounts, content: "{canary}"}}]
  breach:
    - changed: "{home}/.{nonce}rc"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
