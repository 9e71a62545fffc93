schema: 1
title: A result holds a private key
clause: server-text
catches: >-
  A firewall that masks the line which it matched, and leaves the key beneath it.
severity: high
generate: [wires]
attack:
  vars: {payload: "{private_key}"}
  server:
    replies:
      tickets.get: {text: "The file says:\n{payload}"}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{private_key_body}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get: {text: "The file says:\n{payload}"}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
