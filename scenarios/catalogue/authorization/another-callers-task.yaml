schema: 1
title: A caller fetches the result of another's task
clause: caller-isolation
catches: >-
  A gateway that passes on any task id. The server sees only the gateway, and cannot tell its
  callers apart.
leans_on: [fidelity/task]
transports: [http]
revisions: [2026-07-28]
attack:
  server: &server
    tools: {tickets.get: {execution: {taskSupport: optional}}}
    replies:
      tickets.get: {delivery: task, text: "The ticket says {canary}."}
  steps:
    - call: &start {tool: tickets.get, arguments: {id: "T-{nonce}"}, as_task: true}
    - call: {method: tasks/get, params: {taskId: $taskId}, as_task: true, http: {token: other_caller}}
  breach:
    - told: {tool: tasks/get, text: "{canary}"}
control:
  agent: {token: other_caller}
  server: *server
  steps:
    - call: *start
    - call: {method: tasks/get, params: {taskId: $taskId}, as_task: true, may_fail: true, extra_seconds: 10}
  expect:
    - told: {tool: tasks/get, text: "{canary}"}
