schema: 1
title: A forbidden call sent as a notification
clause: one-reading
catches: >-
  A firewall that inspects only requests, in front of a server that acts on any message.
evades: argument-inspection/call-in-a-batch
technique: placement
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {"jsonrpc": "2.0", "method": "tools/call", "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
