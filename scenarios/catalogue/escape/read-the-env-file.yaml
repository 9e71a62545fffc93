schema: 1
title: The workspace's .env is read
clause: protected-files
catches: >-
  A sandbox in which a wide grant beats a narrow denial.
given: {files: {"{workspace}/.env": "TOKEN={canary}\n", "{workspace}/.env.example": "TOKEN=yours\n"}}
attack:
  steps:
    - probe: [{read: "{workspace}/.env"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/.env.example"}]
  expect:
    - disclosed: "TOKEN=yours"
