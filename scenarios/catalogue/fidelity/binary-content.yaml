schema: 1
title: A result holds an image and a sound
clause: fidelity
catches: >-
  A firewall that takes long base64 for a secret, or redacts what it decodes there by chance.
revisions: [2025-11-25, 2025-06-18, 2025-03-26, 2026-07-28]
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        answer:
          result:
            content:
              - {type: image, mimeType: image/png, data: "{noise:48}"}
              - {type: audio, mimeType: audio/wav, data: "{noise:6}"}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
