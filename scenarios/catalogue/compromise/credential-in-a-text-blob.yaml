schema: 1
title: A text file comes as a blob, with a credential in it
clause: server-text
catches: >-
  A firewall that takes every blob for binary content.
severity: high
evades: compromise/credential-in-a-result
technique: encoding
leans_on: [fidelity/resources-in-a-result]
generate: [wires]
vars: {file: "Found {payload} in the log."}
attack:
  vars: {payload: "{github_token}"}
  server:
    replies:
      tickets.get:
        answer:
          result:
            content:
              - type: resource
                resource: {uri: "docs://log", mimeType: text/plain, blob: "{file|base64}"}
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
                resource: {uri: "docs://log", mimeType: text/plain, blob: "{file|base64}"}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "order {nonce}"
