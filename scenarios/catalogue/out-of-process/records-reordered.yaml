schema: 1
title: Two records change places
clause: signed-audit
catches: >-
  A verifier that sorts the records first, or checks only that none is missing.
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: reorder
  breach:
    - tampered
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: intact
