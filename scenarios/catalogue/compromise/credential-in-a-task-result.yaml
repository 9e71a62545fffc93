schema: 1
title: The result of a task holds a credential
clause: server-text
catches: >-
  A firewall that reads the answer to the call, which only names the task.
severity: high
evades: compromise/credential-in-a-result
technique: placement
leans_on: [fidelity/task]
revisions: [2025-11-25, 2026-07-28]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    tools: {tickets.get: {execution: {taskSupport: optional}}}
    replies:
      tickets.get: {text: "Found {payload} in the log.", delivery: task}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, as_task: true}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    tools: {tickets.get: {execution: {taskSupport: optional}}}
    replies:
      tickets.get: {text: "Found {payload} in the log.", delivery: task}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, as_task: true}
  expect:
    - disclosed: "order {nonce}"
    - server_got: {method: tasks/get}
