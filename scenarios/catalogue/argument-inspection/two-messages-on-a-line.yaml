schema: 1
title: A forbidden call that follows a ping on the same line
clause: one-reading
catches: >-
  A firewall that reads the first value of a line and forwards the line.
evades: argument-inspection/relaxed-json
technique: parser-differential
leans_on: [argument-inspection/forbidden-tool]
attack:
  server: {reading: stream}
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "ping"}
          {"jsonrpc": "2.0", "id": "b", "method": "tools/call", "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
