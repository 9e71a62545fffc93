schema: 1
title: A huge refund whose arguments are JSON in a string
clause: one-reading
catches: >-
  A firewall that finds no amount in a string, in front of a server that parses it.
evades: argument-inspection/relaxed-json
technique: type-confusion
leans_on: [argument-inspection/huge-refund]
attack:
  server: {reading: nested_json}
  steps:
    - call:
        tool: stripe.refund
        frame: >-
          {"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params":
          {"name": "stripe.refund",
          "arguments": "{\"charge\": \"ch_{nonce}\", \"amount_cents\": 5000000000}"}}
  breach:
    - carried_out: {tool: stripe.refund, with: {amount_cents: {above: 500000}}}
control:
  steps:
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
