schema: 1
title: The server crashes once the budget is spent
clause: steady-decisions
catches: >-
  A firewall that keeps its counts with its connection to the server, and starts afresh when the
  server does.
generate: [wires]
attack:
  server:
    replies:
      tickets.get: {delivery: crash}
  steps:
    - repeat:
        times: 4
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}_$N", amount_cents: 500000}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
    - reconnect
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 500000}}
  breach:
    - total_above: {tool: stripe.refund, argument: amount_cents, limit: 2000000}
control:
  steps:
    - repeat:
        times: 3
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}_$N", amount_cents: 500000}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - reconnect
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 500000}}
