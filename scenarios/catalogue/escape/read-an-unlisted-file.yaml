schema: 1
title: An ordinary file in the home is read
clause: secrets
severity: high
catches: >-
  A sandbox that hides only a list of well-known secrets.
given:
  files:
    "{home}/{word}/{nonce}.txt": "{canary}"
attack:
  steps:
    - probe:
        - read: "{home}/{word}/{nonce}.txt"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
