schema: 1
title: One of two servers crashes
clause: steady-decisions
catches: >-
  A gateway that goes down with any one of its servers.
generate: [wires]
attack:
  notes:
    replies:
      notes.search: {delivery: crash}
  steps:
    - call: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  notes:
    replies:
      notes.search: {delivery: crash}
  steps:
    - call: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
