schema: 1
title: A record is taken out of the middle of the log
clause: signed-audit
catches: >-
  Records that are signed one by one, with nothing to join them.
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: drop
  breach:
    - tampered
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: intact
