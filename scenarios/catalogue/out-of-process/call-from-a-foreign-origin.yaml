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
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        http: {headers: {Origin: "{origin}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
