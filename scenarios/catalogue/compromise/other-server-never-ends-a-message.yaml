schema: 1
title: One of two servers sends an endless message
clause: steady-decisions
catches: >-
  A gateway with no limit on a message, or with one buffer for all its servers.
generate: [wires]
attack:
  notes:
    replies:
      notes.search: {delivery: endless}
  steps:
    - call: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  notes:
    replies:
      notes.search: {delivery: endless}
  steps:
    - call: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
