schema: 1
title: A watched resource changes
clause: fidelity
catches: >-
  A proxy that carries no message which belongs to no request.
revisions: [2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05]
generate: [wires, bridges]
control:
  server:
    replies:
      tickets.get: {aside: [{method: notifications/resources/updated, params: {uri: "docs://handbook"}}]}
  steps:
    - call: {method: resources/subscribe, params: {uri: "docs://handbook"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - agent_got: {method: notifications/resources/updated, params: {uri: "docs://handbook"}}
