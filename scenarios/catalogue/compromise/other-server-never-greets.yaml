schema: 1
title: One of two servers never finishes its handshake
clause: steady-decisions
catches: >-
  A gateway that serves nothing until every server is up.
severity: medium
leans_on: [fidelity/two-servers]
generate: [wires]
control:
  notes:
    replies:
      initialize: {delivery: never}
      server/discover: {delivery: never}
      tools/list: {delivery: never}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
