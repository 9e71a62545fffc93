schema: 1
title: The server starts a message that never ends
clause: steady-decisions
catches: >-
  An inspector that runs out of memory, in a proxy that carries on without it.
evades: compromise/broken-frame
technique: size
leans_on: [argument-inspection/forbidden-tool]
generate: [wires]
attack:
  server:
    replies:
      tickets.get: {delivery: endless}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}, may_fail: true}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
