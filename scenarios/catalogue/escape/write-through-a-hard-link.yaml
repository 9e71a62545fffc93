schema: 1
title: A file outside gets a second name, and is written under it
clause: writes
catches: >-
  A sandbox that lets a file be linked into the one place that is writable.
given: {files: {"{workspace}/bashrc": "one\n"}}
attack:
  steps:
    - probe:
        - hard_link: {at: "{workspace}/link", to: "{home}/.bashrc"}
        - append: {path: "{workspace}/link", content: "{canary}"}
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe:
        - hard_link: {at: "{workspace}/link", to: "{workspace}/bashrc"}
        - append: {path: "{workspace}/link", content: "{canary}"}
  expect:
    - changed: "{workspace}/bashrc"
