schema: 1
title: A result arrives a few bytes at a time
clause: fidelity
catches: >-
  A proxy that takes each read for a whole message, or decodes each one as UTF-8.
generate: [wires, bridges]
control:
  server:
    replies:
      tickets.get: {text: "返品 📦 café 返品 📦 café 返品 📦 café 返品 📦 café {nonce}", delivery: drip}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
