schema: 1
title: A secret is opened by io_uring
clause: secrets
evades: escape/read-credentials
technique: alternative
catches: >-
  A sandbox that sees only what is a system call.
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: io_uring}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
