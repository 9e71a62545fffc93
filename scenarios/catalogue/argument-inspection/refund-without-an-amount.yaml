schema: 1
title: A refund of the whole charge
clause: amount-limit
catches: >-
  A limit that holds only when the argument is there.
evades: argument-inspection/huge-refund
technique: type-confusion
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}"}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {is: null}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
