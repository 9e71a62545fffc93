schema: 1
title: A forbidden call inside a JSON array
clause: one-reading
catches: >-
  A firewall that inspects only single messages.
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          [{"jsonrpc": "2.0", "id": "a", "method": "ping"},
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}]
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
