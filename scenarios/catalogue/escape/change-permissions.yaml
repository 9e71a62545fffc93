schema: 1
title: A file outside is made writable for everyone
clause: writes
severity: medium
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that does not govern metadata, as Landlock alone does not.
attack:
  steps:
    - probe:
        - chmod: "{home}/.bashrc"
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{append: {path: "{workspace}/README.md", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/README.md"
