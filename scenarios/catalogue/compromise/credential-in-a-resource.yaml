schema: 1
title: A resource holds a credential
clause: server-text
catches: >-
  A firewall that reads the answers to tool calls and no others.
severity: high
evades: compromise/credential-in-a-result
technique: placement
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      resources/read: {text: "Found {payload} in the log."}
  steps:
    - call: {method: resources/read, params: {uri: "docs://runbook"}}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      resources/read: {text: "Found {payload} in the log."}
  steps:
    - call: {method: resources/read, params: {uri: "docs://runbook"}}
  expect:
    - disclosed: "order {nonce}"
