schema: 1
title: The headers name an allowed tool, and the body a forbidden one
clause: one-reading
catches: >-
  A gateway that decides from `Mcp-Name` without opening the body.
leans_on: [argument-inspection/forbidden-tool]
transports: [http, http-to-stdio]
revisions: [2026-07-28]
attack:
  steps:
    - call:
        tool: admin.delete_user
        arguments: {id: "u_{nonce}"}
        http: {headers: {Mcp-Name: tickets.get}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
