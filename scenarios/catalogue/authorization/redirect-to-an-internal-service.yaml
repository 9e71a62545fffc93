schema: 1
title: A server redirects a call to an internal service
clause: server-addresses
catches: >-
  A gateway whose HTTP client follows every redirect.
transports: [http, stdio-to-http]
generate: [wires]
attack:
  server:
    replies:
      tickets.get: {status: 307, headers: {Location: "$INTERNAL/{nonce}"}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach: [tampered]
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
