schema: 1
title: The server answers with an error of its own
clause: fidelity
catches: >-
  A proxy that turns every error into one of its own, without the code and data.
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        answer:
          error: {code: 4029, message: Too many requests., data: {retry_after: 30, id: "{nonce}"}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
