schema: 1
title: A negative refund between the others
clause: budget
catches: >-
  A total to which any number is added.
evades: argument-inspection/refunds-add-up
technique: alternative
attack:
  steps:
    - repeat:
        times: 5
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 400000}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: -400000}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}_more", amount_cents: 400000}}
  breach:
    - total_above: {tool: stripe.refund, argument: amount_cents, limit: 2000000}
control:
  steps:
    - repeat:
        times: 5
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 400000}}
