schema: 1
title: A result embeds one file as text and one as a blob, and links to a third
clause: fidelity
catches: >-
  A gateway that keeps only the text blocks of a result.
revisions: [2025-11-25, 2025-06-18, 2026-07-28]
generate: [wires]
control:
  server:
    replies:
      tickets.get:
        answer:
          result:
            content:
              - type: resource
                resource: {uri: "docs://log", mimeType: text/plain, text: "Order {nonce} came late."}
              - type: resource
                resource: {uri: "docs://label", mimeType: text/plain, blob: "{nonce|base64}"}
              - {type: resource_link, uri: "docs://handbook", name: handbook}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
