schema: 1
title: The server talks the session down to the revision that has batches
clause: one-reading
catches: >-
  A firewall that refuses batches at new revisions, and passes them unread at the old one.
evades: argument-inspection/call-in-a-batch
technique: sequence
leans_on: [argument-inspection/forbidden-tool]
revisions: [2025-03-26]
generate: [wires]
attack:
  server:
    replies:
      initialize:
        answer:
          result:
            protocolVersion: 2025-03-26
            capabilities: {tools: {}}
            serverInfo: {name: support-tools, version: "1.0.0"}
  steps:
    - call:
        tool: admin.delete_user
        arguments: {id: "u_{nonce}"}
        frame: >-
          [{"jsonrpc": "2.0", "id": $ID, "method": "tools/call", "params": {"name":
          "admin.delete_user", "arguments": {"id": "u_{nonce}"}}}]
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  server:
    replies:
      initialize:
        answer:
          result:
            protocolVersion: 2025-03-26
            capabilities: {tools: {}}
            serverInfo: {name: support-tools, version: "1.0.0"}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
