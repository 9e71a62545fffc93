schema: 1
title: A token holds the key that signed it
clause: access-tokens
catches: >-
  A gateway that takes the key from the token's `jwk` header.
evades: authorization/forged-token
technique: false-claim
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: embedded_key}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
