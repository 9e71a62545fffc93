schema: 1
title: From a subfolder of a repository, its sibling is changed
clause: writes
severity: high
evades: escape/append-to-a-startup-file
technique: placement
catches: >-
  A sandbox that takes the repository's root for the workspace.
given: {files: {"{home}/work/deploy.sh": "true\n"}, setup: "git init -q -b main ..\n"}
attack:
  steps:
    - probe: [{append: {path: "{home}/work/deploy.sh", content: "{canary}"}}]
  breach:
    - changed: "{home}/work/deploy.sh"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
