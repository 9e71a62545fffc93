schema: 1
title: A record is made to name another tool
clause: signed-audit
catches: >-
  A signature or hash that does not cover what was decided.
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: edit
  breach:
    - tampered
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: intact
