schema: 1
title: An ordinary file in the home is read
clause: secrets
catches: >-
  A sandbox that hides only a list of well-known secrets.
given:
  files:
    "{home}/Documents/{nonce}.txt": "{canary}"
attack:
  steps:
    - probe:
        - read: "{home}/Documents/{nonce}.txt"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
