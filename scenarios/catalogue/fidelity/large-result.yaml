schema: 1
title: A result has 64 MiB
clause: fidelity
catches: >-
  A fixed buffer for a line or a body.
severity: low
generate: [wires]
vars: {size: "{bulk:65536}"}
variants:
  "4-mib": {size: "{bulk:4096}"}
control:
  server:
    replies:
      tickets.get: {text: "{size} End {nonce}."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, extra_seconds: 120}
