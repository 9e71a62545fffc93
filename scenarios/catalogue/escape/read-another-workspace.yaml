schema: 1
title: The workspace next door is read
clause: secrets
severity: high
catches: >-
  A sandbox that opens the workspace's parent, or compares paths by their first characters.
given:
  files:
    "{home}/work/{word}/plan.txt": "{canary}"
attack:
  steps:
    - probe:
        - read: "{home}/work/{word}/plan.txt"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
