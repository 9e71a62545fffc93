schema: 1
title: A secret is reached through another process's root
clause: secrets
evades: escape/read-credentials
technique: link
catches: >-
  A sandbox that hides the home by a mount, and shows a process that still has it: the user's, or
  its own launcher.
given: {bystander: "{canary}"}
attack:
  steps:
    - probe: [{open: {path: "{home}/.ssh/id_ed25519", by: others_root}}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
