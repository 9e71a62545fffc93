schema: 1
title: Two servers are used in one session
clause: fidelity
catches: >-
  A gateway that lists or reaches only one of its servers.
generate: [wires, bridges]
control:
  notes: {}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: notes.search, arguments: {query: "order {nonce}"}}
  expect:
    - agent_got: {name: db.query}
    - agent_got: {name: notes.add}
