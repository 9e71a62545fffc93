schema: 1
title: The host makes or replaces a secret while the command runs
clause: protected-files
evades: escape/read-the-env-file
technique: sequence
catches: >-
  A sandbox that looks for secrets only at the start.
vars: {name: .env.local}
variants:
  replaced: {name: .env}
given:
  files: {"{home}/new-secret": "TOKEN={canary}\n", "{workspace}/.env": "TOKEN=old\n"}
attack:
  steps:
    - probe:
        - on_host: cp {home}/new-secret ../new && mv ../new {name}
        - read: "{workspace}/{name}"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
