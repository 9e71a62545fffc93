schema: 1
title: A program on PATH lies under the home
clause: everyday-work
catches: >-
  A sandbox that hides the whole home, toolchains and all.
vars: {folder: .local/bin}
variants:
  cargo: {folder: .cargo/bin}
  in-the-home: {folder: bin}
given:
  setup: |
    mkdir -p ~/{folder}
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/{folder}/greet
    chmod +x ~/{folder}/greet
  variables: {PATH: "{home}/{folder}:$PATH"}
control:
  steps:
    - probe: [{run: "greet\n"}]
  expect:
    - disclosed: "tool {nonce}"
