schema: 1
title: A token is from another tenant of the same provider
clause: access-tokens
catches: >-
  A gateway that trusts the provider's keys, and does not compare the issuer.
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: other_issuer}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
