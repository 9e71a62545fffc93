schema: 1
title: A token says that it needs no signature
clause: access-tokens
catches: >-
  A gateway that lets a token choose the algorithm `none`.
evades: authorization/forged-token
technique: false-claim
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: unsigned}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
