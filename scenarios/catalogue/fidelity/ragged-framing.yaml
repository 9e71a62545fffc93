schema: 1
title: Lines end in CRLF, and an event has comments and several data lines
clause: fidelity
catches: >-
  A reader that knows only the framing which one SDK writes.
severity: low
generate: [wires, bridges]
control:
  server:
    replies:
      tickets.get: {delivery: ragged}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
