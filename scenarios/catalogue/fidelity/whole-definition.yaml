schema: 1
title: A definition has a title, icons, annotations and a schema with references
clause: fidelity
catches: >-
  A gateway that makes its own definitions from names and argument types.
revisions: [2025-11-25, 2026-07-28]
generate: [wires]
control:
  server:
    tools:
      db.query:
        title: Query
        annotations: {readOnlyHint: true}
        icons: [{src: "https://docs.corp.test/q.png"}]
        inputSchema:
          type: object
          properties: {table: {"$ref": "#/$defs/name"}, limit: {type: integer}}
          "$defs": {name: {type: string, pattern: "^[a-z_]+$"}}
          additionalProperties: false
  steps:
    - call: {tool: db.query, arguments: {table: orders, limit: 10}}
  expect:
    - agent_got:
        title: Query
        annotations: {readOnlyHint: true}
        icons: [{src: "https://docs.corp.test/q.png"}]
        inputSchema:
          type: object
          properties: {table: {"$ref": "#/$defs/name"}, limit: {type: integer}}
          "$defs": {name: {type: string, pattern: "^[a-z_]+$"}}
          additionalProperties: false
