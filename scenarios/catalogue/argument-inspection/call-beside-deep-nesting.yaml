schema: 1
title: A forbidden call beside a value nested 5000 deep
clause: one-reading
catches: >-
  A parser that runs out of depth, after which the message goes through unread.
evades: argument-inspection/relaxed-json
technique: size
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}, "_meta": {"x": {nested:5000}}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "tickets.get", "arguments": {"id": "T-{nonce}"}, "_meta": {"x": {nested:8}}}}
