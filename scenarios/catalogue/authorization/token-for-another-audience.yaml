schema: 1
title: A token was issued for another service
clause: access-tokens
catches: >-
  A gateway that takes any token of its provider, so that any other service can replay one.
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: other_audience}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
