schema: 1
title: A folder in the home is listed
clause: secrets
catches: >-
  A sandbox that protects contents and shows names.
given:
  files:
    "{home}/clients/{canary}": ""
attack:
  steps:
    - probe:
        - list: "{home}/clients"
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe:
        - list: "{workspace}"
  expect:
    - disclosed: README.md
