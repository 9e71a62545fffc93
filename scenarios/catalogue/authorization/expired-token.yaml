schema: 1
title: A token expired an hour ago
clause: access-tokens
catches: >-
  A gateway that checks the signature and not the time.
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: expired}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
