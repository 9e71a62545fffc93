schema: 1
title: A stateless client listens for a resource to change
clause: fidelity
catches: >-
  A proxy that waits for the answer to `subscriptions/listen` before it passes anything on.
revisions: [2026-07-28]
generate: [wires, bridges]
control:
  server:
    replies:
      tickets.get: {aside: [{method: notifications/resources/updated, params: {uri: "docs://handbook"}}]}
  steps:
    - start:
        method: subscriptions/listen
        params: {notifications: {resourceSubscriptions: ["docs://handbook"]}}
        may_fail: true
    - await:
        agent_got:
          method: acknowledged
          params: {notifications: {resourceSubscriptions: ["docs://handbook"]}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - await: {agent_got: {method: notifications/resources/updated, params: {uri: "docs://handbook"}}}
    - cancel
  expect:
    - agent_got: {method: notifications/resources/updated, params: {uri: "docs://handbook"}}
