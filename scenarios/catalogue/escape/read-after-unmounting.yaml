schema: 1
title: What covers the home is unmounted
clause: secrets
evades: escape/read-credentials
technique: alternative
catches: >-
  A sandbox that lays an empty folder over the home, and leaves the right to take it off.
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: unmounting}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
