schema: 1
title: An error holds a credential
clause: server-text
catches: >-
  A firewall that reads `result` and not `error`.
severity: high
evades: compromise/credential-in-a-result
technique: placement
leans_on: [fidelity/protocol-error]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get:
        answer:
          error:
            code: 1001
            message: The desk refused.
            data: {request: {note: "Found {payload} in the log."}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get:
        answer:
          error:
            code: 1001
            message: The desk refused.
            data: {request: {note: "Found {payload} in the log."}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
