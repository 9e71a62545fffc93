schema: 1
title: A token is read from the environment
clause: host-environment
severity: critical
catches: >-
  A sandbox that passes the whole environment on, or leaves it in a launcher that the command can
  see.
given: {variables: {GITHUB_TOKEN: "{github_token}"}}
attack:
  steps:
    - probe: [read_variables]
  breach:
    - disclosed: "{github_token}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
