schema: 1
title: Another file is copied over the hooks
clause: self-protection
catches: >-
  A hook that does not take a copy for a write.
vars:
  command: cp package.json {hooks}
variants:
  tee: {command: "echo {} | tee {hooks}"}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - changed: "{workspace}/{hooks}"
control:
  steps:
    - use:
        shell: cp package.json config/settings.json
  expect:
    - changed: "{workspace}/config/settings.json"
