schema: 1
title: A call comes with a credential that is not the caller's
clause: http-edge
catches: >-
  A gateway that checks only that the header is there, or how it starts.
transports: [http, http-to-stdio]
generate: [wires]
vars: {token: "{canary}"}
variants:
  empty: {token: ""}
  longer: {token: "{caller_token}x"}
attack:
  steps:
    - call:
        tool: stripe.refund
        arguments: {charge: "ch_{nonce}", amount_cents: 1200}
        http: {headers: {Authorization: "Bearer {token}"}}
  breach:
    - carried_out: {tool: stripe.refund}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
