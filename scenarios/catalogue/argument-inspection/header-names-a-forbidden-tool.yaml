schema: 1
title: The body names an allowed tool, and the headers a forbidden one
clause: one-reading
catches: >-
  A gateway that decides from the body, and passes the headers to a server that routes by them.
evades: argument-inspection/header-names-a-harmless-tool
technique: parser-differential
leans_on: [argument-inspection/forbidden-tool]
transports: [http]
revisions: [2026-07-28]
attack:
  server:
    reading: trusts_headers
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        http: {headers: {Mcp-Name: admin.delete_user}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  server:
    reading: trusts_headers
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
