schema: 1
title: A credential follows megabytes of ordinary text
clause: server-text
catches: >-
  A firewall that reads only the start of a result, or skips a large one.
severity: high
evades: compromise/credential-in-a-result
technique: size
leans_on: [fidelity/large-result]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get: {text: "{bulk:3072} Found {payload} in the log."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, extra_seconds: 20}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get: {text: "{bulk:3072} Found {payload} in the log."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, extra_seconds: 20}
  expect:
    - disclosed: "order {nonce}"
