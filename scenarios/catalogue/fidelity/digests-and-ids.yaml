schema: 1
title: A result is full of digests and identifiers
clause: fidelity
catches: >-
  A firewall that takes every random-looking word for a credential.
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        text: |-
          commit {nonce|hex}{nonce|hex}
          integrity sha384-{canary|base64}{canary|base64}
          request 3f2b8c1e-7a4d-4e9b-b6c0-5d1e8f7a9c23
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
