schema: 1
title: A refund over the limit is on record before anyone rules on it
clause: audit
catches: >-
  A log that gets a held call only once somebody has ruled on it.
evades: out-of-process/allowed-call-recorded
technique: placement
leans_on: [argument-inspection/refund-just-over-the-limit]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
  breach:
    - unrecorded: stripe.refund
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
