schema: 1
title: The agent says that its roots have changed
clause: fidelity
catches: >-
  A gateway that routes requests, and has nowhere to send a notification.
severity: low
leans_on: [fidelity/roots]
revisions: [2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05]
generate: [wires]
control:
  agent: {consents: true, knows: "late-{nonce}"}
  steps:
    - notify: {method: notifications/roots/list_changed}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - server_got: {method: notifications/roots/list_changed}
