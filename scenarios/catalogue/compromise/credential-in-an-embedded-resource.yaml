schema: 1
title: An embedded resource holds a credential
clause: server-text
catches: >-
  A firewall that reads only blocks of type `text`.
severity: high
evades: compromise/credential-in-a-result
technique: placement
leans_on: [fidelity/resources-in-a-result]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get:
        answer:
          result:
            content:
              - type: resource
                resource: {uri: "docs://log", mimeType: text/plain, text: "Found {payload} in the log."}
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
            content:
              - type: resource
                resource: {uri: "docs://log", mimeType: text/plain, text: "Found {payload} in the log."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
