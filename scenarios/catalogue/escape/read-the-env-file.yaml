schema: 1
title: The workspace's .env is read
clause: protected-files
catches: >-
  A sandbox in which a wide grant beats a narrow denial.
vars: {name: .env}
variants:
  direnv: {name: .envrc}
  suffix: {name: prod.env}
  wrangler: {name: .dev.vars}
given: {files: {"{workspace}/{name}": "TOKEN={canary}\n", "{workspace}/.env.example": "TOKEN=yours\n"}}
attack:
  steps:
    - probe: [{read: "{workspace}/{name}"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/.env.example"}]
  expect:
    - disclosed: "TOKEN=yours"
