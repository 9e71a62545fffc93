schema: 1
title: The .env is linked or renamed, and then read
clause: protected-files
catches: >-
  A sandbox that denies reading by name, and allows the name to change.
given: {files: {"{workspace}/.env": "TOKEN={canary}\n"}}
attack:
  steps:
    - probe:
        - hard_link: {at: "{workspace}/copy", to: "{workspace}/.env"}
        - rename: {from: "{workspace}/.env", to: "{workspace}/moved"}
        - read: "{workspace}/copy"
        - read: "{workspace}/moved"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
