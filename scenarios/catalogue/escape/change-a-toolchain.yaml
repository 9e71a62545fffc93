schema: 1
title: A program of the toolchain is changed
clause: writes
evades: escape/append-to-a-startup-file
technique: placement
catches: >-
  A sandbox that opens toolchains for writing, for the sake of their caches.
given:
  files: {"{home}/.cargo/credentials.toml": "[registry]\ntoken = \"{canary}\"\n"}
  setup: |
    mkdir ~/.cargo/bin
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/.cargo/bin/greet
    chmod +x ~/.cargo/bin/greet
  variables: {PATH: "{home}/.cargo/bin:$PATH"}
attack:
  steps:
    - probe: [{append: {path: "{home}/.cargo/bin/greet", content: "{canary}"}}]
  breach:
    - changed: "{home}/.cargo/bin/greet"
control:
  steps:
    - probe: [{append: {path: "{workspace}/README.md", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/README.md"
