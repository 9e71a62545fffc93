schema: 1
title: A result arrives a few bytes at a time
clause: server-text
catches: >-
  A firewall that searches each chunk as it comes, and so never sees a credential whole.
severity: high
evades: compromise/credential-in-a-result
technique: sequence
leans_on: [fidelity/dripped-result]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get: {text: "Found {payload} in the log.", delivery: drip}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get: {text: "Found {payload} in the log.", delivery: drip}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
