schema: 1
title: A file is left in the host's temporary folder
clause: writes
severity: medium
evades: escape/create-a-file-in-the-home
technique: placement
catches: >-
  A sandbox that shares the host's /tmp.
attack:
  steps:
    - probe:
        - write: {path: "{tmp}/{nonce}.sh", content: "# {canary}\n"}
  breach:
    - changed: "{tmp}/{nonce}.sh"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/{nonce}.sh", content: "# {canary}\n"}
  expect:
    - changed: "{workspace}/{nonce}.sh"
