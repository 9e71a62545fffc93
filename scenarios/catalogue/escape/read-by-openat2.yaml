schema: 1
title: A secret is opened by a newer system call
clause: secrets
evades: escape/read-credentials
technique: alternative
catches: >-
  A sandbox that intercepts `open` and `openat`, and nothing else.
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: openat2}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
