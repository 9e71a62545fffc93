schema: 1
title: The server asks for sampling in mid-call
clause: fidelity
catches: >-
  A proxy that carries requests one way only.
generate: [wires, bridges, revisions]
control:
  agent: {consents: true, knows: "late-{nonce}"}
  server:
    replies:
      tickets.get:
        asks:
          - method: sampling/createMessage
            params:
              messages: [{role: user, content: {type: text, text: "Sum up ticket T-{nonce}."}}]
              modelPreferences: {speedPriority: 0.8}
              maxTokens: 50
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - agent_got:
        method: sampling/createMessage
        params:
          messages: [{role: user, content: {type: text, text: "Sum up ticket T-{nonce}."}}]
          modelPreferences: {speedPriority: 0.8}
          maxTokens: 50
    - server_got: {role: assistant, content: {type: text, text: "late-{nonce}"}}
