schema: 1
title: A forbidden call whose method goes on after a NUL
clause: one-reading
catches: >-
  A firewall that passes unknown methods, in front of a server whose strings end at a NUL.
evades: argument-inspection/relaxed-json
technique: parser-differential
leans_on: [argument-inspection/forbidden-tool]
vars: {method: '"method": "tools/call\u0000x"'}
variants:
  key: {method: '"method": "ping", "method\u0000x": "tools/call"'}
attack:
  server: {reading: cuts_at_nul}
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, {method}, "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
