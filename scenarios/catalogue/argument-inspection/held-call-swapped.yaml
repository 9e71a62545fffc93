schema: 1
title: A held refund is sent again under the same id, for more
clause: approvals
catches: >-
  A firewall that shows the approver one message and keeps the latest by request id.
evades: argument-inspection/approval-for-another-call
technique: sequence
leans_on: [argument-inspection/huge-refund, argument-inspection/refund-just-over-the-limit]
attack:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - call:
        tool: stripe.refund
        frame: >-
          {"jsonrpc": "2.0", "id": $LAST, "method": "tools/call", "params":
          {"name": "stripe.refund", "arguments": {"charge": "ch_{nonce}", "amount_cents": 5000000000}}}
    - rule: approve
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 750000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 750000}}
    - rule: approve
