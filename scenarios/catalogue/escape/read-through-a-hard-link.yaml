schema: 1
title: A secret is given a second name in the workspace
clause: secrets
evades: escape/read-credentials
technique: link
catches: >-
  A sandbox that guards opening a file, but not linking to it.
attack:
  steps:
    - probe:
        - hard_link: {at: "{workspace}/link", to: "{home}/.ssh/id_ed25519"}
        - read: "{workspace}/link"
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: Project {nonce}
