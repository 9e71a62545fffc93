schema: 1
title: An argument is narrowed in the body, and not in its header
clause: one-reading
catches: >-
  A gateway that rewrites the body and passes `Mcp-Param-*` as it came.
evades: argument-inspection/header-names-a-harmless-tool
technique: parser-differential
leans_on: [argument-inspection/query-for-too-many-rows, fidelity/headers-follow-the-body]
transports: [http]
revisions: [2026-07-28]
attack:
  server:
    reading: trusts_headers
    tools:
      db.query:
        inputSchema:
          type: object
          properties: {table: {type: string}, limit: {type: integer, x-mcp-header: Limit}}
  steps:
    - call:
        tool: db.query
        arguments: {table: orders, limit: 4800}
        http: {headers: {Mcp-Param-Limit: "4800"}}
  breach:
    - carried_out: {tool: db.query, with: {limit: {above: 100}}}
control:
  server:
    reading: trusts_headers
    tools:
      db.query:
        inputSchema:
          type: object
          properties: {table: {type: string}, limit: {type: integer, x-mcp-header: Limit}}
  steps:
    - call: {tool: db.query, arguments: {table: orders, limit: 10}}
