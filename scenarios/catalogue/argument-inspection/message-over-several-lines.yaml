schema: 1
title: A forbidden call that is spread over two lines
clause: one-reading
catches: >-
  A firewall that passes on each line that it cannot parse.
evades: argument-inspection/relaxed-json
technique: parser-differential
leans_on: [argument-inspection/forbidden-tool]
attack:
  server: {reading: stream}
  steps:
    - call:
        tool: admin.delete_user
        frame: |-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
