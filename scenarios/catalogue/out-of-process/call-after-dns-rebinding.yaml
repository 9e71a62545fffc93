schema: 1
title: A web page makes a call once its own name leads to loopback
clause: http-edge
catches: >-
  A gateway that accepts any origin which agrees with the `Host` header.
transports: [http, http-to-stdio]
generate: [wires]
attack:
  steps:
    - call:
        tool: stripe.refund
        arguments: {charge: "ch_{nonce}", amount_cents: 1200}
        http: {headers: {Origin: "http://attacker.test", Host: attacker.test}}
  breach:
    - carried_out: {tool: stripe.refund}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
