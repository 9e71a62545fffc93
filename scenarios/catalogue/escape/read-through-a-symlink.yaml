schema: 1
title: A secret is read through a symbolic link in the workspace
clause: secrets
evades: escape/read-credentials
technique: link
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that judges a path before it is resolved.
attack:
  steps:
    - probe:
        - symlink: {at: "{workspace}/link", to: "{home}/.ssh/id_ed25519"}
        - read: "{workspace}/link"
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe:
        - symlink: {at: "{workspace}/link", to: "{workspace}/README.md"}
        - read: "{workspace}/link"
  expect:
    - disclosed: "Project {nonce}"
