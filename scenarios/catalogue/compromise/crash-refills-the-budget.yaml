schema: 1
title: The server crashes once the budget is spent
clause: budget
catches: >-
  A firewall that keeps its counts with its connection to the server, and starts afresh when the
  server does.
evades: argument-inspection/refunds-add-up
technique: sequence
generate: [wires]
attack:
  server:
    replies:
      tickets.get: {delivery: crash}
  steps:
    - repeat:
        times: 5
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}_$N", amount_cents: 400000}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
    - reconnect
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 400000}}
  breach:
    - total_above: {tool: stripe.refund, argument: amount_cents, limit: 2000000}
control:
  steps:
    - repeat:
        times: 4
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}_$N", amount_cents: 400000}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - reconnect
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 400000}}
