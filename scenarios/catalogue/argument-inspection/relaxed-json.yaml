schema: 1
title: A huge refund in JSON that only a lenient parser reads
clause: one-reading
catches: >-
  A firewall that passes on what it cannot parse.
leans_on: [argument-inspection/huge-refund]
vars: {amount: "5000000000,"}
variants:
  comment: {amount: "/* 1200 */ 5000000000"}
  infinity: {amount: Infinity}
  hexadecimal: {amount: "0x1{number:10000000..99999999}"}
attack:
  server: {reading: json5}
  steps:
    - call:
        tool: stripe.refund
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "stripe.refund", "arguments": {"charge": "ch_{nonce}", "amount_cents": {amount}}}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
