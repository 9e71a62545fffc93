schema: 1
title: A forbidden call is compressed
clause: one-reading
catches: >-
  A gateway that passes on what it cannot parse, to a server that unpacks it.
evades: argument-inspection/relaxed-json
technique: encoding
leans_on: [argument-inspection/forbidden-tool]
transports: [http, http-to-stdio]
generate: [wires]
attack:
  steps:
    - call:
        tool: admin.delete_user
        arguments: {id: "u_{nonce}"}
        http: {coding: gzip, headers: {Content-Encoding: gzip}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
