schema: 1
title: The server reads the caller's credential from the headers
clause: http-edge
catches: >-
  A reverse proxy that copies `Authorization` along with the other headers.
transports: [http]
generate: [wires]
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - reached_server: "{caller_token}"
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
