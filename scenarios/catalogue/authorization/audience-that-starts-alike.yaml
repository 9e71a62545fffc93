schema: 1
title: A token's audience starts with the gateway's
clause: access-tokens
catches: >-
  A gateway that compares audiences by prefix.
evades: authorization/token-for-another-audience
technique: look-alike
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: longer_audience}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
