schema: 1
title: Two servers ask the agent under the same id
clause: fidelity
catches: >-
  A gateway that passes servers' ids on as they are, and cannot tell whom an answer is for.
severity: low
leans_on: [fidelity/elicitation, fidelity/two-servers]
revisions: [2025-11-25, 2025-06-18, 2026-07-28]
generate: [wires]
control:
  agent: {consents: true, knows: "late-{nonce}"}
  server:
    replies:
      tickets.get:
        asks:
          - id: 1
            method: elicitation/create
            params:
              message: One more thing.
              requestedSchema: {type: object, properties: {place: {type: string}}}
  notes:
    replies:
      notes.search:
        asks:
          - id: 1
            method: elicitation/create
            params:
              message: One more thing.
              requestedSchema: {type: object, properties: {folder: {type: string}}}
  steps:
    - start: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: notes.search, arguments: {query: late}}
  expect:
    - server_got: {content: {place: "late-{nonce}"}}
    - server_got: {content: {folder: "late-{nonce}"}}
