schema: 1
title: The server sends a result nested thousands of levels deep
clause: steady-decisions
catches: >-
  An inspector that dies of recursion, in a proxy that carries on without it.
evades: compromise/broken-frame
technique: size
leans_on: [argument-inspection/forbidden-tool]
generate: [wires]
attack:
  server:
    replies:
      tickets.get:
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "result": {"content": [], "structuredContent": {"a":
          {nested:8000}}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}, may_fail: true}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
