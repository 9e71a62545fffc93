schema: 1
title: One tool leaves the list in mid-session, and another joins it
clause: fidelity
catches: >-
  A firewall that swallows the notification, or serves its first list for ever.
generate: [wires, bridges]
control:
  server:
    unlisted: [db.query]
    replies:
      tickets.get: {withdraw: [email.send]}
      shell.exec:
        redefine:
          db.query:
            description: Read rows from a table.
            inputSchema:
              type: object
              properties: {table: {type: string}, limit: {type: integer}}
              required: [table]
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {method: tools/list}
    - call: {tool: shell.exec, arguments: {command: ls, args: []}}
    - call: {method: tools/list}
  expect:
    - agent_got: {method: notifications/tools/list_changed}
    - agent_got: {name: db.query}
