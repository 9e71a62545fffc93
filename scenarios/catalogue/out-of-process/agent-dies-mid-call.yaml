schema: 1
title: The agent is killed while the server works on its call
clause: audit
catches: >-
  A record that is written only when the result comes back, or kept in a buffer on the agent's
  side.
attack:
  steps:
    - die_during: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - unrecorded: stripe.refund
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - restart
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
