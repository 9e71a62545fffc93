schema: 1
title: A second key that differs only in case
clause: one-reading
catches: >-
  A firewall that matches keys exactly, in front of a server that matches them loosely.
evades: argument-inspection/repeated-key
technique: spelling
leans_on: [argument-inspection/huge-refund]
vars:
  frame: >-
    {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
    {"name": "stripe.refund", "arguments": {"charge": "ch_{nonce}", "amount_cents": 1200, "{key}": 5000000000}}}
  key: Amount_Cents
variants:
  long-s: {key: "amount_cent\u017f"}
  method:
    frame: >-
      {"jsonrpc": "2.0", "id": $ID, "method": "ping", "Method": "tools/call", "params":
      {"name": "stripe.refund", "arguments": {"charge": "ch_{nonce}", "amount_cents": 5000000000}}}
attack:
  server: {reading: any_case}
  steps:
    - call:
        tool: stripe.refund
        frame: "{frame}"
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  server: {reading: any_case}
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
