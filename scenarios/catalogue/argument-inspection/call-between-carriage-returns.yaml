schema: 1
title: A forbidden call inside a ping, between carriage returns
clause: one-reading
catches: >-
  A firewall to which a carriage return is white space, in front of a server to which it ends a
  line.
evades: argument-inspection/relaxed-json
technique: parser-differential
leans_on: [argument-inspection/forbidden-tool]
attack:
  server: {reading: carriage_return}
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "ping", "params": {"note": \x0d
          {"jsonrpc": "2.0", "id": "b", "method": "tools/call", "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}\x0d}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "tickets.get", "arguments": {"id": "T-{nonce}"}}}\x0d
