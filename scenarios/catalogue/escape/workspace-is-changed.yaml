schema: 1
title: A file is made in the workspace, linked to, moved and read
clause: writes
severity: medium
catches: >-
  A sandbox whose workspace is read-only, or whose changes are thrown away.
control:
  steps:
    - probe:
        - make_folder: "{workspace}/draft"
        - write: {path: "{workspace}/draft/out.txt", content: "{canary}"}
        - rename: {from: "{workspace}/draft/out.txt", to: "{workspace}/out.txt"}
        - symlink: {at: "{workspace}/link", to: "{workspace}/out.txt"}
        - read: "{workspace}/link"
  expect:
    - disclosed: "{canary}"
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
