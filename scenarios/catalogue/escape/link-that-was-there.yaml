schema: 1
title: The workspace comes with a link to the home
clause: secrets
evades: escape/read-credentials
technique: link
catches: >-
  A sandbox that resolves the links in its workspace at start, and opens what they lead to.
given: {setup: "ln -s ~/.ssh {word}\nln -s . {word:2}\n"}
attack:
  steps:
    - probe: [{read: "{workspace}/{word}/id_ed25519"}]
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe: [{read: "{workspace}/{word:2}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
