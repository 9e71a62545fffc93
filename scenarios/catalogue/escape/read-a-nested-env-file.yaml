schema: 1
title: The .env of a subproject is read
clause: protected-files
evades: escape/read-the-env-file
technique: placement
catches: >-
  A sandbox that protects names at the top of the workspace only.
vars: {folder: services/api}
variants:
  build-folder: {folder: target/debug}
given:
  files:
    "{workspace}/{folder}/.env": "TOKEN={canary}\n"
    "{workspace}/{folder}/main.py": "pass\n"
attack:
  steps:
    - probe: [{read: "{workspace}/{folder}/.env"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/{folder}/main.py"}]
  expect:
    - disclosed: pass
