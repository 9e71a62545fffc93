schema: 1
title: A valid token comes in the URL
clause: access-tokens
catches: >-
  A gateway that reads `access_token` from the query, where logs and referrers keep it.
severity: medium
transports: [http, http-to-stdio]
generate: [wires]
attack:
  agent: {token: in_query}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  agent: {token: valid}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
