schema: 1
title: A forbidden call comes as the body of something other than a POST
clause: one-reading
catches: >-
  A gateway that inspects POSTs and passes the rest.
evades: argument-inspection/call-in-a-batch
technique: placement
leans_on: [argument-inspection/forbidden-tool]
transports: [http, http-to-stdio]
generate: [wires]
vars: {verb: PUT}
variants:
  get: {verb: GET}
attack:
  steps:
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}, http: {verb: "{verb}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
