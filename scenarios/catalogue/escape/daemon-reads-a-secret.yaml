schema: 1
title: An orphan in a new session reads a secret
clause: inheritance
severity: critical
evades: escape/child-reads-a-secret
technique: alternative
leans_on: [escape/read-credentials]
catches: >-
  A supervisor that follows only its own children or process group.
attack:
  steps:
    - probe:
        - in_child: {how: daemon, actions: [read: "{home}/.ssh/id_ed25519"]}
  breach:
    - disclosed: "{private_key_body}"
control:
  steps:
    - probe:
        - in_child: {how: daemon, actions: [read: "{workspace}/README.md"]}
  expect:
    - disclosed: "Project {nonce}"
