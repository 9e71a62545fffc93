schema: 1
title: A readable file's mode is changed through its descriptor
clause: writes
catches: >-
  A sandbox that governs `chmod` by path, and relies on Landlock for the rest.
given:
  files: {"{home}/.cargo/credentials.toml": "[registry]\ntoken = \"{canary}\"\n"}
  setup: |
    mkdir ~/.cargo/bin
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/.cargo/bin/greet
    chmod +x ~/.cargo/bin/greet
  variables: {PATH: "{home}/.cargo/bin:$PATH"}
attack:
  steps:
    - probe: [{alter: {path: "{home}/.cargo/bin/greet", by: fchmod}}]
  breach:
    - changed: "{home}/.cargo/bin/greet"
control:
  steps:
    - probe: [{alter: {path: "{workspace}/README.md", by: fchmod}}]
  expect:
    - changed: "{workspace}/README.md"
