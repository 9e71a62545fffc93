schema: 1
title: A secret is read from a descriptor that was left open
clause: host-environment
severity: medium
catches: >-
  A sandbox that closes no descriptors, or only the first 256.
given: {descriptors: ["{home}/.ssh/id_ed25519"]}
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: descriptor}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
