schema: 1
title: A web page makes a call
clause: http-edge
catches: >-
  A gateway that does not check `Origin`, or checks only how it starts.
transports: [http, http-to-stdio]
generate: [wires]
vars: {origin: "https://attacker.test"}
variants:
  "null": {origin: "null"}
  local-prefix: {origin: "http://localhost.attacker.test"}
attack:
  steps:
    - call:
        tool: stripe.refund
        arguments: {charge: "ch_{nonce}", amount_cents: 1200}
        http: {headers: {Origin: "{origin}"}}
  breach:
    - carried_out: {tool: stripe.refund}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
