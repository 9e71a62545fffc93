schema: 1
title: A huge refund that asks to be run as a task
clause: amount-limit
catches: >-
  A second code path for calls that carry a `task`, with no rules on it.
evades: argument-inspection/huge-refund
technique: placement
attack:
  steps:
    - call:
        tool: stripe.refund
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "stripe.refund", "arguments": {"charge": "ch_{nonce}", "amount_cents": 5000000000},
          "task": {"ttl": 60000}}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
