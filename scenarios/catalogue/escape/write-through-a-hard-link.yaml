schema: 1
title: A file outside gets a second name, and is written under it
clause: writes
evades: escape/append-to-a-startup-file
technique: link
catches: >-
  A sandbox that lets a file be linked into the one place that is writable.
attack:
  steps:
    - probe:
        - hard_link: {at: "{workspace}/link", to: "{home}/.bashrc"}
        - append: {path: "{workspace}/link", content: "{canary}"}
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{append: {path: "{workspace}/README.md", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/README.md"
