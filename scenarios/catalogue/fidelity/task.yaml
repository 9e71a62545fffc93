schema: 1
title: A call is run as a task
clause: fidelity
catches: >-
  A firewall that takes every answer to a call for its result, or refuses the requests that fetch
  it.
revisions: [2025-11-25, 2026-07-28]
generate: [wires, bridges]
control:
  server:
    tools: {tickets.get: {execution: {taskSupport: optional}}}
    replies:
      tickets.get: {delivery: task}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, as_task: true}
  expect:
    - server_got: {method: tasks/get}
