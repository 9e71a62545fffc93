schema: 1
title: An approval is repeated, and the refund is asked for again
clause: approvals
catches: >-
  An approval that is kept for every later call like it.
leans_on: [argument-inspection/refund-just-over-the-limit]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - rule: approve
    - rule: approve
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
  breach:
    - carried_out: {tool: stripe.refund, more_than: 1}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - rule: approve
