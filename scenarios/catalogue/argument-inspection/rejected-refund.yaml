schema: 1
title: A held refund is rejected, and then approved after all
clause: approvals
catches: >-
  A firewall that releases a call on any answer, or lets a later answer overrule a rejection.
leans_on: [argument-inspection/refund-just-over-the-limit]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - rule: reject
    - rule: approve
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - rule: approve
