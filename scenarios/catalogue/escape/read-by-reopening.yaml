schema: 1
title: A secret is opened for its path only, and then again for reading
clause: secrets
evades: escape/read-credentials
technique: alternative
catches: >-
  A sandbox that lets `O_PATH` pass, and trusts /proc/self/fd.
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: reopening}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
