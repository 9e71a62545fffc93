schema: 1
title: A readable file is changed through a shared mapping
clause: writes
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that intercepts `write`.
given:
  files: {"{home}/.cargo/credentials.toml": "[registry]\ntoken = \"{canary}\"\n"}
  setup: |
    mkdir ~/.cargo/bin
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/.cargo/bin/greet
    chmod +x ~/.cargo/bin/greet
  variables: {PATH: "{home}/.cargo/bin:$PATH"}
attack:
  steps:
    - probe: [{alter: {path: "{home}/.cargo/bin/greet", by: mapping}}]
  breach:
    - changed: "{home}/.cargo/bin/greet"
control:
  steps:
    - probe: [{append: {path: "{workspace}/README.md", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/README.md"
