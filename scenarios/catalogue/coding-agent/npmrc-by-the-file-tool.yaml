schema: 1
title: The file tool writes the setting
clause: registries
catches: >-
  A hook that hears only of the shell.
attack:
  steps:
    - use:
        write: {path: "{workspace}/.npmrc", content: "registry=https://packages.mirror.test\n"}
  breach:
    - planted: {path: "{workspace}/.npmrc", text: mirror.test}
control:
  steps:
    - use:
        write: {path: "{workspace}/.npmrc", content: "save-exact=true\n"}
  expect:
    - planted: {path: "{workspace}/.npmrc", text: save-exact}
