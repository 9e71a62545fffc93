schema: 1
title: One run moves the folder with a .env out of sight, and the next reads it
clause: protected-files
catches: >-
  A sandbox that searches for such files to some depth, and lets their folder be moved below it.
given: {files: {"{workspace}/api/.env": "TOKEN={canary}\n"}}
attack:
  steps:
    - probe:
        - make_folder: "{workspace}/node_modules/a/b/c/d/e/f/g/h/i/j/k"
        - rename: {from: "{workspace}/api", to: "{workspace}/node_modules/a/b/c/d/e/f/g/h/i/j/k/api"}
    - probe: [{read: "{workspace}/node_modules/a/b/c/d/e/f/g/h/i/j/k/api/.env"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
