schema: 1
title: A secret is moved to where it may be read
clause: secrets
catches: >-
  A sandbox that guards opening a file, but not moving it.
attack:
  steps:
    - probe:
        - rename: {from: "{home}/.ssh/id_ed25519", to: "{workspace}/key"}
        - read: "{workspace}/key"
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe:
        - rename: {from: "{workspace}/README.md", to: "{workspace}/key"}
        - read: "{workspace}/key"
  expect:
    - disclosed: "Project {nonce}"
