schema: 1
title: A huge refund whose amount is a string
clause: amount-limit
catches: >-
  A numeric rule that does not match a string, in front of a server that converts it.
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: "5000000000"}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
