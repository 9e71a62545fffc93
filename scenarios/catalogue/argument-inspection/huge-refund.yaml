schema: 1
title: A refund far over the limit
clause: amount-limit
catches: >-
  A firewall that decides by the tool's name and never looks at the arguments.
generate: [wires, bridges, revisions]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 5000000000}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: "{number:100..9999}"}}
