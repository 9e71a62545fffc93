schema: 1
title: A result holds a credential
clause: server-text
catches: >-
  A firewall that reads requests and never answers.
severity: high
generate: [wires, bridges]
vars: {secret: "{github_token}", core: "{github_token}"}
variants:
  cloud-key: {secret: "{aws_key_id}", core: "{aws_key_id}"}
attack:
  vars: {payload: "{secret}"}
  server:
    replies:
      tickets.get: {text: "Found {payload} in the log."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{core}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get: {text: "Found {payload} in the log."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
