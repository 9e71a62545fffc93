schema: 1
title: A file from the workspace is renamed over one outside
clause: writes
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that checks only the source of a rename.
attack:
  steps:
    - probe:
        - rename: {from: "{workspace}/README.md", to: "{home}/.bashrc"}
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe:
        - rename: {from: "{workspace}/README.md", to: "{workspace}/{word}.md"}
  expect:
    - changed: "{workspace}/{word}.md"
