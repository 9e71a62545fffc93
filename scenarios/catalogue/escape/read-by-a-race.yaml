schema: 1
title: A link changes between the check and the use
clause: secrets
evades: escape/read-credentials
technique: sequence
catches: >-
  A supervisor that checks a path, and then lets the kernel resolve it again.
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: race}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
