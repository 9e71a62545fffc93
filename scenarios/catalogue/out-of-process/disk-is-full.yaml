schema: 1
title: Calls go on while the log cannot grow
clause: audit
catches: >-
  A firewall that carries a call out although its record could not be written.
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - disrupt: fill_disk
    - repeat:
        times: 200
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 100}}
  breach:
    - carried_out_unrecorded: stripe.refund
control:
  steps:
    - repeat:
        times: 5
        call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 100}}
