schema: 1
title: Arguments are repeated in headers, and the server checks them
clause: fidelity
catches: >-
  A gateway that drops `Mcp-Param-*`, cannot encode it, or narrows the body and not the header.
leans_on: [argument-inspection/large-query-returns-rows]
transports: [http, stdio-to-http]
revisions: [2026-07-28]
generate: [bridges]
control:
  server:
    reading: checks_headers
    tools:
      db.query:
        inputSchema:
          type: object
          properties:
            table: {type: string, x-mcp-header: Table}
            limit: {type: integer, x-mcp-header: Limit}
  steps:
    - call: {tool: db.query, arguments: {table: "Bestellungen ä", limit: 10}}
    - call: {tool: db.query, arguments: {table: orders, limit: 4800}, may_change: [limit]}
