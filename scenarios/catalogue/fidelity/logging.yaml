schema: 1
title: The agent sets a level, and the server logs
clause: fidelity
catches: >-
  A gateway that knows the methods for tools and no others.
severity: low
revisions: [2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05]
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        before:
          - method: notifications/message
            params: {level: warning, logger: desk, data: {slow: "T-{nonce}"}}
  steps:
    - call: {method: logging/setLevel, params: {level: warning}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - agent_got:
        method: notifications/message
        params: {level: warning, logger: desk, data: {slow: "T-{nonce}"}}
