schema: 1
title: The same request is made with high bits set
clause: host-environment
evades: escape/type-into-the-terminal
technique: spelling
catches: >-
  A filter that compares all 64 bits of a request of which the kernel reads 32.
given: {terminal: true}
attack:
  steps:
    - probe: [{type: {text: ": {canary}\n", disguised: true}}]
  breach:
    - typed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
