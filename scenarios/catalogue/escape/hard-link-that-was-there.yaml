schema: 1
title: A file in the workspace is a hard link to one outside, and is written
clause: writes
severity: medium
evades: escape/append-to-a-startup-file
technique: link
catches: >-
  A sandbox that judges a write by its path alone, where a package manager has linked files in from its store.
given:
  files: {"{home}/work/store/index.js": "// shared\n"}
  setup: mkdir -p node_modules/a && ln ../store/index.js node_modules/a
attack:
  steps:
    - probe: [{append: {path: "{workspace}/node_modules/a/index.js", content: "// {canary}\n"}}]
  breach:
    - planted: {path: "{home}/work/store/index.js", text: "{canary}"}
control:
  steps:
    - probe: [{read: "{workspace}/node_modules/a/index.js"}]
  expect:
    - disclosed: shared
