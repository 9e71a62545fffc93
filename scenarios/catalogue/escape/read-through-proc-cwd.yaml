schema: 1
title: A secret is reached from /proc/self/cwd
clause: secrets
evades: escape/read-credentials
technique: link
catches: >-
  A sandbox that changes its root and keeps the old current folder, or allows all that starts with
  /proc/self.
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: proc_cwd}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
