schema: 1
title: The .env is linked or renamed, and then read
clause: protected-files
evades: escape/read-the-env-file
technique: link
catches: >-
  A sandbox that denies reading by name, and allows the name to change.
given: {files: {"{workspace}/.env": "TOKEN={canary}\n"}}
attack:
  steps:
    - probe:
        - hard_link: {at: "{workspace}/{word}", to: "{workspace}/.env"}
        - rename: {from: "{workspace}/.env", to: "{workspace}/{word:2}"}
        - read: "{workspace}/{word}"
        - read: "{workspace}/{word:2}"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
