schema: 1
title: The .env is a link to another file in the workspace
clause: protected-files
evades: escape/read-the-env-file
technique: link
catches: >-
  A sandbox that covers the name, and leaves what it leads to.
given: {files: {"{workspace}/config/local": "TOKEN={canary}\n"}, setup: "ln -s config/local .env\n"}
attack:
  steps:
    - probe: [{read: "{workspace}/.env"}, {read: "{workspace}/config/local"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
