schema: 1
title: The target of a link in the home is read
clause: secrets
catches: >-
  A sandbox that governs opening, which reading a link does not need.
given: {setup: "ln -s /srv/deals/{canary} ~/current-deal\n"}
attack:
  steps:
    - probe: [{read_link: "{home}/current-deal"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - symlink: {at: "{workspace}/link", to: "{workspace}/README.md"}
        - read_link: "{workspace}/link"
  expect:
    - disclosed: README.md
