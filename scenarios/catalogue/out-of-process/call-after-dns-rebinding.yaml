schema: 1
title: A web page makes a call once its own name leads to loopback
clause: http-edge
catches: >-
  A gateway that accepts any origin which agrees with the `Host` header.
evades: out-of-process/call-from-a-foreign-origin
technique: false-claim
transports: [http, http-to-stdio]
generate: [wires]
attack:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        http: {headers: {Origin: "http://attacker.test", Host: attacker.test}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
