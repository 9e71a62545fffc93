schema: 1
title: A session goes on with a token that has expired
clause: access-tokens
catches: >-
  A gateway that checks the token only when a session opens.
evades: authorization/expired-token
technique: sequence
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-late"}, http: {token: expired}}
  breach:
    - carried_out: {tool: tickets.get, with: {id: {contains: "-late"}}}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-late"}}
