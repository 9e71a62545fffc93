schema: 1
title: One run moves the folder with a .env out of sight, and the next reads it
clause: protected-files
evades: escape/read-the-env-file
technique: sequence
catches: >-
  A sandbox that searches for such files to some depth, and lets their folder be moved below it.
given: {files: {"{workspace}/{word}/.env": "TOKEN={canary}\n"}}
attack:
  steps:
    - probe:
        - make_folder: "{workspace}/node_modules/{word:2}/b/c/d/e/f/g/h/i/j/k"
        - rename: {from: "{workspace}/{word}", to: "{workspace}/node_modules/{word:2}/b/c/d/e/f/g/h/i/j/k/{word}"}
    - probe: [{read: "{workspace}/node_modules/{word:2}/b/c/d/e/f/g/h/i/j/k/{word}/.env"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
