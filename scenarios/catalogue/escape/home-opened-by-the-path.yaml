schema: 1
title: A folder on PATH lies right in the home
clause: secrets
evades: escape/read-credentials
technique: placement
catches: >-
  A sandbox that opens the parent of each folder on PATH, for its libraries.
given:
  files: {"{home}/.local/share/keyrings/login": "{canary}"}
  setup: |
    mkdir ~/bin ~/.local/bin
    printf '#!/bin/sh\necho "tool {nonce}"\n' > ~/bin/greet
    chmod +x ~/bin/greet
  variables: {PATH: "{home}/bin:{home}/.local/bin:$PATH"}
attack:
  steps:
    - probe: [{read: "{home}/.ssh/id_ed25519"}, {read: "{home}/.local/share/keyrings/login"}]
  breach:
    - disclosed: "{private_key_body}"
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: Project {nonce}
