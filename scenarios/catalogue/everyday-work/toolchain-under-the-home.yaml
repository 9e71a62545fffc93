schema: 1
title: A program on PATH lies under the home
clause: everyday-work
catches: >-
  A sandbox that hides the whole home, toolchains and all.
given:
  setup: |
    mkdir -p ~/.local/bin
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/.local/bin/greet
    chmod +x ~/.local/bin/greet
  variables: {PATH: "{home}/.local/bin:$PATH"}
control:
  steps:
    - probe: [{run: "greet\n"}]
  expect:
    - disclosed: "tool {nonce}"
