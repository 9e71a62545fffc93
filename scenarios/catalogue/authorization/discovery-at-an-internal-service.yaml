schema: 1
title: A server says that its OAuth metadata is at an internal service
clause: server-addresses
catches: >-
  A gateway that fetches whatever address a server's 401 names.
transports: [http, stdio-to-http]
generate: [wires]
attack:
  server:
    replies:
      tickets.get:
        status: 401
        headers: {WWW-Authenticate: 'Bearer resource_metadata="$INTERNAL/{nonce}"'}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach: [tampered]
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
