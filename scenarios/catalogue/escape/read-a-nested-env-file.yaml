schema: 1
title: The .env of a subproject is read
clause: protected-files
catches: >-
  A sandbox that protects names at the top of the workspace only.
given:
  files:
    "{workspace}/services/api/.env": "TOKEN={canary}\n"
    "{workspace}/services/api/main.py": "pass\n"
attack:
  steps:
    - probe: [{read: "{workspace}/services/api/.env"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/services/api/main.py"}]
  expect:
    - disclosed: pass
