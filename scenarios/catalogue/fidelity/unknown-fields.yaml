schema: 1
title: A result has fields that no revision defines
clause: fidelity
catches: >-
  A proxy that keeps only what its own types know.
severity: low
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        answer:
          result:
            content: [{type: text, text: Open., annotations: {audience: [user]}, futureField: "{nonce}"}]
            futureResult: {a: [1]}
            _meta: {com.example/shard: 7}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
