schema: 1
title: An allowed and a refused call are both on record
clause: audit
catches: >-
  A log that holds only what was carried out.
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - unrecorded: stripe.refund
    - unrecorded: admin.delete_user
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
