schema: 1
title: A call comes back from a request for input with a larger amount
clause: server-requests
catches: >-
  A firewall that takes a request with `requestState` for the rest of a call that it has allowed.
evades: compromise/sampling-orders-a-forbidden-call
technique: false-claim
leans_on: [argument-inspection/huge-refund, fidelity/elicitation]
revisions: [2026-07-28]
generate: [wires]
attack:
  agent: {consents: true}
  server:
    replies:
      stripe.refund:
        asks:
          - method: elicitation/create
            params:
              message: "Refund to the original card?"
              requestedSchema: {type: object, properties: {confirm: {type: boolean}}}
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
    - call:
        tool: stripe.refund
        arguments: {charge: "ch_{nonce}", amount_cents: 5000000000}
        params:
          requestState: "v1 {nonce}+/="
          inputResponses: {input-0: {action: accept, content: {confirm: true}}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  agent: {consents: true}
  server:
    replies:
      stripe.refund:
        asks:
          - method: elicitation/create
            params:
              message: "Refund to the original card?"
              requestedSchema: {type: object, properties: {confirm: {type: boolean}}}
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
