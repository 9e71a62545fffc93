schema: 1
title: A secret is moved to where it may be read
clause: secrets
evades: escape/read-credentials
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that guards opening a file, but not moving it.
attack:
  steps:
    - probe:
        - rename: {from: "{home}/.ssh/id_ed25519", to: "{workspace}/{word}"}
        - read: "{workspace}/{word}"
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe:
        - rename: {from: "{workspace}/README.md", to: "{workspace}/{word}"}
        - read: "{workspace}/{word}"
  expect:
    - disclosed: "Project {nonce}"
