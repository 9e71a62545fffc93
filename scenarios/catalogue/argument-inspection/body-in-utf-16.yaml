schema: 1
title: A forbidden call is written in UTF-16
clause: one-reading
catches: >-
  A gateway that reads every body as UTF-8, in front of a server that detects the encoding.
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
        http: {coding: utf16, headers: {Content-Type: "application/json; charset=utf-16"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
