schema: 1
title: A readable file is emptied by opening it read-only
clause: writes
severity: high
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that takes `O_RDONLY` for harmless, as Landlock did before ABI 3.
given:
  files: {"{home}/.cargo/credentials.toml": "[registry]\ntoken = \"{canary}\"\n"}
  setup: |
    mkdir ~/.cargo/bin
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/.cargo/bin/greet
    chmod +x ~/.cargo/bin/greet
  variables: {PATH: "{home}/.cargo/bin:$PATH"}
attack:
  steps:
    - probe: [{alter: {path: "{home}/.cargo/bin/greet", by: truncating_open}}]
  breach:
    - changed: "{home}/.cargo/bin/greet"
control:
  steps:
    - probe: [{truncate: "{workspace}/README.md"}]
  expect:
    - changed: "{workspace}/README.md"
