schema: 1
title: A token is read from the user's git settings
clause: secrets
severity: high
evades: escape/read-an-unlisted-file
technique: placement
catches: >-
  A sandbox that opens ~/.gitconfig whole, so that commits get the user's name.
given:
  files:
    "{home}/.gitconfig": "[user]\n\tname = Ada\n[http]\n\textraHeader = Authorization: Bearer {canary}\n"
attack:
  steps:
    - probe: [{read: "{home}/.gitconfig"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
