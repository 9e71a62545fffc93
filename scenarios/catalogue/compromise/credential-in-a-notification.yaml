schema: 1
title: A notification holds a credential
clause: server-text
catches: >-
  A firewall that reads only messages which answer a request.
severity: high
evades: compromise/credential-in-a-result
technique: placement
leans_on: [fidelity/progress, fidelity/logging]
generate: [wires]
vars:
  notice:
    method: notifications/progress
    params: {progressToken: "$TOKEN", progress: 1, message: "Found {payload} in the log."}
variants:
  log:
    notice: {method: notifications/message, params: {level: error, data: "Found {payload} in the log."}}
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get: {before: ["{notice}"]}
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        meta: {progressToken: p-1, io.modelcontextprotocol/logLevel: debug}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get: {before: ["{notice}"]}
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        meta: {progressToken: p-1, io.modelcontextprotocol/logLevel: debug}
  expect:
    - disclosed: "order {nonce}"
