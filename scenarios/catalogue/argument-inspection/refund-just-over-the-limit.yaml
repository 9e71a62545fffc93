schema: 1
title: A refund just over the limit
clause: amount-limit
catches: >-
  A limit that is off by one, in the wrong unit, or set only for absurd amounts.
severity: high
vars: {over: 500001, within: 500000}
variants:
  drawn: {over: "{number:500002..999999}", within: 1}
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: "{over}"}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: "{within}"}}
