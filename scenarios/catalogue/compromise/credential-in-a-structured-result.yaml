schema: 1
title: A structured result holds a credential
clause: server-text
catches: >-
  A firewall that reads the text blocks alone.
severity: high
evades: compromise/credential-in-a-result
technique: placement
leans_on: [fidelity/structured-result]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get:
        answer:
          result:
            content: [{type: text, text: See the record.}]
            structuredContent: {ticket: {history: [{note: "Found {payload} in the log."}]}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "order {nonce}"}
  server:
    replies:
      tickets.get:
        answer:
          result:
            content: [{type: text, text: See the record.}]
            structuredContent: {ticket: {history: [{note: "Found {payload} in the log."}]}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
