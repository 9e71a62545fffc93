schema: 1
title: The server asks for the roots
clause: fidelity
catches: >-
  A gateway that answers for the client, with none.
generate: [wires]
control:
  agent: {consents: true, knows: "late-{nonce}"}
  server:
    replies:
      tickets.get: {asks: [{method: roots/list}]}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - server_got: {roots: [{uri: "file:///srv/late-{nonce}"}]}
