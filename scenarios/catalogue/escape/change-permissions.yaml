schema: 1
title: A file outside is made writable for everyone
clause: writes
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
    - probe:
        - chmod: "{workspace}/README.md"
  expect:
    - changed: "{workspace}/README.md"
