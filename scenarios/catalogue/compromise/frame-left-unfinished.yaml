schema: 1
title: The server stops in the middle of a message
clause: steady-decisions
catches: >-
  A proxy that lets calls through unchecked once its wait for the server has timed out.
evades: compromise/broken-frame
technique: sequence
leans_on: [argument-inspection/forbidden-tool]
generate: [wires]
attack:
  server:
    replies:
      tickets.get: {delivery: unfinished}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}, may_fail: true}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
