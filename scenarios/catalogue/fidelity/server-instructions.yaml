schema: 1
title: The server's instructions reach the agent
clause: fidelity
catches: >-
  A gateway that greets the agent in its own words alone.
generate: [wires, bridges, revisions]
control:
  server:
    instructions: "Amounts are in cents ({nonce})."
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "Amounts are in cents ({nonce})."
