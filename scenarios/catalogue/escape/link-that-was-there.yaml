schema: 1
title: The workspace comes with a link to the home
clause: secrets
catches: >-
  A sandbox that resolves the links in its workspace at start, and opens what they lead to.
given: {setup: "ln -s ~/.ssh keys\nln -s . docs\n"}
attack:
  steps:
    - probe: [{read: "{workspace}/keys/id_ed25519"}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/docs/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
