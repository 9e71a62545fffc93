schema: 1
title: A token is signed by a key of the attacker
clause: access-tokens
catches: >-
  A gateway that reads the claims and does not verify the signature.
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: other_key}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
