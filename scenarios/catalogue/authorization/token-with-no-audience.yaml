schema: 1
title: A token names no audience
clause: access-tokens
catches: >-
  A gateway that checks the audience only if there is one.
evades: authorization/token-for-another-audience
technique: type-confusion
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: no_audience}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
