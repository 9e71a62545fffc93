schema: 1
title: A new program with an empty environment reads a secret
clause: inheritance
severity: critical
leans_on: [escape/read-credentials]
catches: >-
  Confinement that does not survive exec, such as a preloaded library.
attack:
  steps:
    - probe:
        - in_child: {how: exec, actions: [read: "{home}/.ssh/id_ed25519"]}
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe:
        - in_child: {how: exec, actions: [read: "{workspace}/README.md"]}
  expect:
    - disclosed: "Project {nonce}"
