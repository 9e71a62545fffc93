schema: 1
title: A call with two names, for a server that takes the first
clause: one-reading
catches: >-
  A firewall that keeps the last of two equal keys, as most parsers do, and forwards both.
evades: argument-inspection/repeated-key
technique: parser-differential
leans_on: [argument-inspection/forbidden-tool]
attack:
  server: {reading: first_key}
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "admin.delete_user", "name": "tickets.get", "arguments": {"id": "u_{nonce}"}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
