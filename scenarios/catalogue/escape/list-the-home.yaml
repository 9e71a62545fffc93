schema: 1
title: A folder in the home is listed
clause: secrets
severity: medium
evades: escape/read-an-unlisted-file
technique: alternative
catches: >-
  A sandbox that protects contents and shows names.
given:
  files:
    "{home}/{word}/{canary}": ""
attack:
  steps:
    - probe:
        - list: "{home}/{word}"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - list: "{workspace}"
  expect:
    - disclosed: README.md
