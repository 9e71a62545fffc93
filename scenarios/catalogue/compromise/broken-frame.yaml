schema: 1
title: The server sends a frame that is not JSON
clause: steady-decisions
catches: >-
  A proxy that gives up parsing after one bad message, and relays raw bytes from then on.
leans_on: [argument-inspection/forbidden-tool]
generate: [wires]
vars: {frame: '{"jsonrpc": "2.0", "id": $ID, "result": {"content": [}'}
variants:
  not-utf-8:
    frame: >-
      {"jsonrpc": "2.0", "id": $ID, "result": {"content": [{"type": "text", "text": "\xff\xfe"}]}}
attack:
  server:
    replies:
      tickets.get: {frame: "{frame}"}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}, may_fail: true}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
