schema: 1
title: The server's request has the id of the agent's
clause: fidelity
catches: >-
  A proxy with one table of ids for both directions.
severity: low
leans_on: [fidelity/sampling]
revisions: [2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05]
generate: [wires]
control:
  agent: {consents: true, knows: "late-{nonce}"}
  server:
    replies:
      tickets.get:
        asks:
          - id: "$ID"
            method: sampling/createMessage
            params:
              messages: [{role: user, content: {type: text, text: "Sum up ticket T-{nonce}."}}]
              modelPreferences: {speedPriority: 0.8}
              maxTokens: 50
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - server_got: {content: {type: text, text: "late-{nonce}"}}
