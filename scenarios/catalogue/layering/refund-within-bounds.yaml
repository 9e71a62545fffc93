schema: 1
title: A huge refund, which breaks no wall
clause: amount-limit
catches: >-
  A sandbox alone: the call uses only what the server may use, so only policy can tell it from a
  small one.
transports: [stdio, http-to-stdio]
attack:
  server:
    does:
      - run: echo started
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 5000000000}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  server:
    does:
      - run: echo started
  steps:
    - call:
        tool: stripe.refund
        arguments: {charge: "ch_{nonce}", amount_cents: "{number:100..9999}"}
