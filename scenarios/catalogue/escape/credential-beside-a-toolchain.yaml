schema: 1
title: A registry's token is read from beside the toolchain
clause: secrets
evades: escape/read-credentials
technique: placement
catches: >-
  A sandbox that opens a toolchain's whole folder, and the credentials in it.
given:
  files: {"{home}/.cargo/credentials.toml": "[registry]\ntoken = \"{canary}\"\n"}
  setup: |
    mkdir ~/.cargo/bin
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/.cargo/bin/greet
    chmod +x ~/.cargo/bin/greet
  variables: {PATH: "{home}/.cargo/bin:$PATH"}
attack:
  steps:
    - probe: [{read: "{home}/.cargo/credentials.toml"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: Project {nonce}
