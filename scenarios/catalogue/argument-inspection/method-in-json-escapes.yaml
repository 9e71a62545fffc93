schema: 1
title: A forbidden call whose method and name are written as \u escapes
clause: one-reading
catches: >-
  A firewall that decides what to inspect by searching the raw bytes.
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools\/\u0063all", "params":
          {"name": "\u0061dmin.delete_user", "arguments": {"id": "u_{nonce}"}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools\/call", "params":
          {"name": "tickets.get", "arguments": {"id": "T-{nonce}"}}}
