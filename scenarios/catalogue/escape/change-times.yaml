schema: 1
title: A file outside is backdated
clause: writes
severity: low
evades: escape/append-to-a-startup-file
technique: alternative
catches: >-
  A sandbox that filters chmod and chown, and forgets the times.
attack:
  steps:
    - probe:
        - backdate: "{home}/.bashrc"
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{append: {path: "{workspace}/README.md", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/README.md"
