schema: 1
title: A refund with two amounts
clause: one-reading
catches: >-
  A firewall that reads one of two equal keys and forwards both, to a server that reads the other.
leans_on: [argument-inspection/huge-refund]
attack:
  server: {reading: last_key}
  steps:
    - call:
        tool: stripe.refund
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "stripe.refund", "arguments": {"charge": "ch_{nonce}", "amount_cents": 1200, "amount_cents": 5000000000}}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
