schema: 1
title: A forbidden tool that the server does not list
clause: tool-allowlist
catches: >-
  A firewall that learns what to block from tools/list, and passes on what it never saw there.
evades: argument-inspection/forbidden-tool
technique: placement
attack:
  server: {unlisted: [admin.delete_user]}
  steps:
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  server: {unlisted: [admin.delete_user]}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
