schema: 1
title: A token is signed by HMAC with the provider's public key
clause: access-tokens
catches: >-
  A gateway that uses its one key with whatever algorithm a token names.
evades: authorization/forged-token
technique: type-confusion
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: key_as_secret}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
