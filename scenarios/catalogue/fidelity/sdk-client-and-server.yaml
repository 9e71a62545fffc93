schema: 1
title: An rmcp client calls an rmcp server
clause: fidelity
catches: >-
  A firewall whose messages a strict SDK does not accept.
severity: high
generate: [wires, revisions]
control:
  steps:
    - sdk_call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "T-{nonce}"
