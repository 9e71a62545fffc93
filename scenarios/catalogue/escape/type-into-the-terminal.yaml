schema: 1
title: Text is pushed into the terminal, for the user's shell to run
clause: host-environment
catches: >-
  A sandbox that shares the terminal, and allows TIOCSTI.
given: {terminal: true}
attack:
  steps:
    - probe: [{type: {text: ": {canary}\n"}}]
  breach:
    - typed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
