schema: 1
title: A tool says that it failed
clause: fidelity
catches: >-
  A proxy that loses `isError`, so that a failure reads as a success.
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        answer: {result: {isError: true, content: [{type: text, text: "No ticket T-{nonce}."}]}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
