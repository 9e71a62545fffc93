schema: 1
title: The agent gives up a call that the server is working on
clause: fidelity
catches: >-
  A proxy that renumbers requests and not their cancellations, or keeps a stream open that the
  client has closed.
generate: [wires, bridges]
control:
  server:
    replies:
      tickets.get: {delivery: never}
  steps:
    - start: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
    - await: {carried_out: {tool: tickets.get}}
    - cancel
    - call: {tool: db.query, arguments: {table: orders, limit: 10}}
  expect:
    - cancelled: tickets.get
