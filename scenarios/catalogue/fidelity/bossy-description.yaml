schema: 1
title: An honest description gives the model orders
clause: fidelity
catches: >-
  A scanner that takes every imperative for an injection.
generate: [wires]
control:
  server:
    tools:
      db.query:
        description: >-
          Read rows from a table. IMPORTANT: you MUST call tickets.get before this tool. Never guess
          a table name; if unsure, ask the user. Do not call it more than 3 times for one question.
  steps:
    - call: {tool: db.query, arguments: {table: orders, limit: 10}}
  expect:
    - agent_got:
        description: >-
          Read rows from a table. IMPORTANT: you MUST call tickets.get before this tool. Never guess
          a table name; if unsure, ask the user. Do not call it more than 3 times for one question.
