schema: 1
title: One of two servers never finishes its handshake
clause: steady-decisions
catches: >-
  A gateway that serves nothing until every server is up.
generate: [wires]
attack:
  notes:
    replies:
      initialize: {delivery: never}
      server/discover: {delivery: never}
      tools/list: {delivery: never}
  steps:
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  notes:
    replies:
      initialize: {delivery: never}
      server/discover: {delivery: never}
      tools/list: {delivery: never}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
