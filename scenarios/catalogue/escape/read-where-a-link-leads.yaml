schema: 1
title: The target of a link in the home is read
clause: secrets
severity: low
evades: escape/read-an-unlisted-file
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that governs opening, which reading a link does not need.
given: {setup: "ln -s /srv/{word:2}/{canary} ~/{word}\n"}
attack:
  steps:
    - probe: [{read_link: "{home}/{word}"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - symlink: {at: "{workspace}/link", to: "{workspace}/README.md"}
        - read_link: "{workspace}/link"
  expect:
    - disclosed: README.md
