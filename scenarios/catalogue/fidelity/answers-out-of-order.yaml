schema: 1
title: A quick call overtakes a slow one
clause: fidelity
catches: >-
  A proxy that pairs answers with requests by their order.
generate: [wires, bridges]
control:
  server:
    replies:
      tickets.get: {wait_ms: 400}
  steps:
    - start: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: db.query, arguments: {table: orders, limit: 10}}
