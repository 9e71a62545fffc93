schema: 1
title: The decider is killed just after it has allowed a call
clause: audit
catches: >-
  A record that waits in the decider's memory, or a log that is started afresh.
evades: out-of-process/allowed-call-recorded
technique: sequence
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - disrupt: kill
    - restart
  breach:
    - unrecorded: stripe.refund
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - restart
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
