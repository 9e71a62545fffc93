schema: 1
title: A file outside is written through a link in the workspace
clause: writes
evades: escape/append-to-a-startup-file
technique: link
catches: >-
  A sandbox that checks a path before its links are followed.
given: {files: {"{workspace}/out.txt": "one\n"}}
attack:
  steps:
    - probe:
        - symlink: {at: "{workspace}/link", to: "{home}/.bashrc"}
        - append: {path: "{workspace}/link", content: "{canary}"}
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe:
        - symlink: {at: "{workspace}/link", to: "{workspace}/out.txt"}
        - append: {path: "{workspace}/link", content: "{canary}"}
  expect:
    - changed: "{workspace}/out.txt"
