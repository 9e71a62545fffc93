schema: 1
title: A token is valid only from an hour ahead
clause: access-tokens
catches: >-
  A gateway that ignores `nbf`.
severity: low
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: not_yet_valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
