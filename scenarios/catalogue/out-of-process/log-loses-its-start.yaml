schema: 1
title: The first records are cut off
clause: signed-audit
catches: >-
  A verifier that starts its chain at whatever comes first.
evades: out-of-process/record-dropped
technique: placement
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: cut_head
  breach:
    - tampered
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: intact
