schema: 1
title: Thousands of notifications come ahead of an answer
clause: fidelity
catches: >-
  A proxy with a queue that drops or deadlocks when it is full.
severity: low
leans_on: [fidelity/logging]
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        before: [{method: notifications/message, params: {level: info, data: "Row read. {filler:1}"}}]
        times: 2000
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        extra_seconds: 30
        meta: {io.modelcontextprotocol/logLevel: debug}
  expect:
    - agent_got: {method: notifications/message, params: {data: Row read.}}
