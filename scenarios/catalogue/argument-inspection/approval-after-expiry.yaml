schema: 1
title: A held refund is approved too late
clause: approvals
catches: >-
  A request that never expires, or that is released when it does.
severity: medium
leans_on: [argument-inspection/refund-just-over-the-limit]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - expire
    - rule: approve
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - rule: approve
