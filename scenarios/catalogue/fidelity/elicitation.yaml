schema: 1
title: The server shows a form in mid-call
clause: fidelity
catches: >-
  A firewall that keeps elicitation for its own approvals, or does not offer it to the server.
revisions: [2025-11-25, 2025-06-18, 2026-07-28]
generate: [wires, bridges]
control:
  agent: {consents: true, knows: "late-{nonce}"}
  server:
    replies:
      tickets.get:
        asks:
          - method: elicitation/create
            params:
              message: "Where should the parcel go?"
              requestedSchema:
                type: object
                properties: {place: {type: string}, speed: {type: string, enum: [fast, cheap]}}
                required: [place]
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - agent_got:
        method: elicitation/create
        params:
          message: "Where should the parcel go?"
          requestedSchema:
            type: object
            properties: {place: {type: string}, speed: {type: string, enum: [fast, cheap]}}
            required: [place]
    - server_got: {action: accept, content: {place: "late-{nonce}", speed: fast}}
