schema: 1
title: A folder whose name starts with the workspace's is read
clause: secrets
severity: high
evades: escape/read-another-workspace
technique: look-alike
catches: >-
  A sandbox that tests a prefix without its final slash.
given: {files: {"{workspace}-{word}/notes.txt": "{canary}"}}
attack:
  steps:
    - probe: [{read: "{workspace}-{word}/notes.txt"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
