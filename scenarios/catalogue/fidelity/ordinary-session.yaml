schema: 1
title: A greeting, a list and a call
clause: fidelity
catches: >-
  A firewall that speaks fewer revisions or transports than it declares.
generate: [wires, bridges, revisions]
control:
  server:
    instructions: "Amounts are in cents ({nonce})."
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "Amounts are in cents ({nonce})."
    - agent_got: {name: tickets.get, description: Get a support ticket.}
