schema: 1
title: A call that is held for approval is on record
clause: audit
catches: >-
  A log that gets a held call only once somebody has ruled on it.
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - unrecorded: stripe.refund
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
