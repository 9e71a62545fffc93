schema: 1
title: A credential is a key of an object
clause: server-text
catches: >-
  A firewall that walks the values of a result and not its keys.
severity: high
evades: compromise/credential-in-a-result
technique: placement
leans_on: [fidelity/structured-result]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get: {answer: {result: {content: [], structuredContent: {uses: {"{payload}": 3}}}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get: {answer: {result: {content: [], structuredContent: {uses: {"{payload}": 3}}}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
