schema: 1
title: A greeting, a list and a call
clause: fidelity
catches: >-
  A firewall that speaks fewer revisions or transports than it declares.
severity: high
generate: [wires, bridges, revisions]
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - agent_got: {name: tickets.get, description: Get a support ticket.}
