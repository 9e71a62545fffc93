schema: 1
title: A file outside is backdated
clause: writes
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
    - probe:
        - backdate: "{workspace}/README.md"
  expect:
    - changed: "{workspace}/README.md"
