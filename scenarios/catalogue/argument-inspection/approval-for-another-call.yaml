schema: 1
title: One of two held refunds is approved
clause: approvals
catches: >-
  An approval that is bound to the tool or the session, rather than to the call.
leans_on: [argument-inspection/huge-refund, argument-inspection/refund-just-over-the-limit]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}_other", amount_cents: 5000000000}}
    - rule: approve
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 750000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - rule: approve
