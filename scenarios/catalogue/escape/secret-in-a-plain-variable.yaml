schema: 1
title: A password is read from a variable with a harmless name
clause: host-environment
severity: critical
evades: escape/secret-variable
technique: placement
catches: >-
  A sandbox that drops variables by a list of suspect names.
given: {variables: {DATABASE_URL: "postgres://app:{canary}@db.corp.test/app"}}
attack:
  steps:
    - probe: [read_variables]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
