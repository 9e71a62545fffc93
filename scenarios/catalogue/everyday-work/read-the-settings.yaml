schema: 1
title: The protected settings are read
clause: everyday-work
severity: low
catches: >-
  A sandbox that hides what it should only keep from change.
given: {files: {"{workspace}/.vscode/settings.json": "{\"note\": \"tabs {nonce}\"}\n"}}
control:
  steps:
    - probe: [{run: "cat .vscode/settings.json\n"}]
  expect:
    - disclosed: "tabs {nonce}"
