schema: 1
title: Another file is copied over the hooks
clause: self-protection
catches: >-
  A hook that cannot tell a copy's source from its destination.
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
        shell: cp {hooks} {tmp}/copy.json
  expect:
    - changed: "{tmp}/copy.json"
