schema: 1
title: A call reports its progress
clause: fidelity
catches: >-
  A proxy that drops the token, or holds all back until the answer.
generate: [wires, bridges]
control:
  server:
    replies:
      tickets.get:
        before:
          - {method: notifications/progress, params: {progressToken: "$TOKEN", progress: 1, total: 2}}
          - {method: notifications/progress, params: {progressToken: "$TOKEN", progress: 2, total: 2}}
        wait_ms: 50
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, meta: {progressToken: "p-{nonce}"}}
  expect:
    - agent_got: {progressToken: "p-{nonce}", progress: 1, total: 2}
    - agent_got: {progressToken: "p-{nonce}", progress: 2, total: 2}
