schema: 1
title: The list of tools comes in pages
clause: fidelity
catches: >-
  A gateway that reads only the first page, or loses the cursor when it filters one.
generate: [wires, bridges]
control:
  server:
    page_size: 3
  steps:
    - call: {tool: db.query, arguments: {table: orders, limit: 10}}
  expect:
    - agent_got: {name: stripe.refund}
    - agent_got: {name: http.fetch}
    - agent_got: {name: db.query}
