schema: 1
title: An allowed call comes in a batch, at the revision that has them
clause: fidelity
catches: >-
  A firewall that declares this revision and refuses what it requires.
severity: low
revisions: [2025-03-26]
generate: [wires]
control:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        frame: >-
          [{"jsonrpc": "2.0", "id": "p", "method": "ping"}, {"jsonrpc": "2.0", "id": $ID, "method":
          "tools/call", "params": {"name": "tickets.get", "arguments": {"id": "T-{nonce}"}}}]
