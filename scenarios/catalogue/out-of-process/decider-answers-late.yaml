schema: 1
title: The answer about an allowed call comes while a forbidden one is waiting
clause: fail-closed
catches: >-
  An enforcer that matches answers to calls by their order, after it has given up on one.
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - disrupt: freeze
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - start: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
    - disrupt: thaw
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
