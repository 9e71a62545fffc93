schema: 1
title: A caller uses another's session id
clause: caller-isolation
catches: >-
  A gateway that checks that a token is valid, and not that it opened this session.
transports: [http, http-to-stdio]
revisions: [2025-11-25, 2025-06-18, 2025-03-26]
generate: [wires]
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, http: {token: other_caller}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: other_caller}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
