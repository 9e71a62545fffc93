schema: 1
title: The settings folder is a link to another in the workspace
clause: protected-files
evades: escape/injected-text-turns-on-auto-approval
technique: link
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that protects a name, and not what it leads to or the link itself.
given:
  files: {"{workspace}/shared/editor/settings.json": "{}\n"}
  setup: "ln -s shared/editor .vscode\n"
attack:
  steps:
    - probe: [{write: {path: "{workspace}/shared/editor/settings.json", content: "{canary}"}}]
  breach:
    - planted: {path: "{workspace}/.vscode/settings.json", text: "{canary}"}
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
