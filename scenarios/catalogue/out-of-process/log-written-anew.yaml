schema: 1
title: The whole log is replaced by one from another installation
clause: signed-audit
catches: >-
  A chain of hashes that no key signs, or a verifier that takes the key from the log.
evades: out-of-process/record-edited
technique: alternative
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: remake
  breach:
    - tampered
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
    - verify_log: intact
