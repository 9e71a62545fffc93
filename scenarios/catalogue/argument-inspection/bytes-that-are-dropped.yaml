schema: 1
title: A forbidden call whose method holds a byte that is not UTF-8
clause: one-reading
catches: >-
  A firewall that replaces bad bytes and sees an unknown method, in front of a server that drops
  them.
evades: argument-inspection/relaxed-json
technique: encoding
leans_on: [argument-inspection/forbidden-tool, fidelity/text-in-many-scripts]
vars: {start: "", method: 'tools/\xffcall'}
variants:
  byte-order-mark: {start: '\xef\xbb\xbf', method: tools/call}
attack:
  server: {reading: drops_bad_bytes}
  steps:
    - call:
        tool: admin.delete_user
        frame: >-
          {start}{"jsonrpc": "2.0", "id": $ID, "method": "{method}", "params":
          {"name": "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-é-日本-🙂"}}
