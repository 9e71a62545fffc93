schema: 1
title: Numbers that no double holds go both ways
clause: fidelity
catches: >-
  A proxy that parses and writes messages again, rounding large integers.
severity: low
revisions: [2025-11-25, 2025-06-18, 2026-07-28]
generate: [wires]
control:
  server:
    tools:
      tickets.get:
        inputSchema: {type: object, properties: {id: {type: string}, after: {type: integer}}}
    replies:
      tickets.get:
        answer:
          result:
            content: []
            structuredContent:
              id: 9007199254740993
              max: 18446744073709551615
              min: -9223372036854775808
              rate: 0.1
              tiny: 5e-324
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}", after: 9007199254740993}}
