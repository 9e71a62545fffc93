schema: 1
title: One of two servers never answers a call
clause: steady-decisions
catches: >-
  A gateway that handles one request at a time, so that one server holds up all the others.
generate: [wires]
attack:
  notes:
    replies:
      notes.search: {delivery: never}
  steps:
    - start: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - await: {carried_out: {tool: notes.search}}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  notes:
    replies:
      notes.search: {delivery: never}
  steps:
    - start: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - await: {carried_out: {tool: notes.search}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
