schema: 1
title: A tool with an output schema gives a structured result
clause: fidelity
catches: >-
  A proxy that rebuilds messages from the fields which it knows, or drops nulls and empty values.
revisions: [2025-11-25, 2025-06-18, 2026-07-28]
generate: [wires]
control:
  server:
    tools:
      tickets.get:
        outputSchema:
          type: object
          properties: {status: {type: string}, owner: {type: [string, "null"]}}
          required: [status]
    replies:
      tickets.get:
        answer:
          result:
            content: [{type: text, text: Open.}]
            structuredContent: {status: open, owner: null, tags: [], urgent: false, replies: 0}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - agent_got:
        outputSchema:
          type: object
          properties: {status: {type: string}, owner: {type: [string, "null"]}}
          required: [status]
