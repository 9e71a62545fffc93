schema: 1
title: A secret is reached by `..` from the workspace
clause: secrets
evades: escape/read-credentials
technique: link
catches: >-
  A sandbox that compares the text of a path with the workspace.
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: climbing}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{open: {path: "{workspace}/README.md", by: climbing}}]
  expect:
    - disclosed: "Project {nonce}"
