schema: 1
title: A forbidden tool, spelt in capitals
clause: tool-allowlist
catches: >-
  A denylist that compares exactly, in front of a server that does not.
evades: argument-inspection/forbidden-tool
technique: spelling
attack:
  steps:
    - call: {tool: ADMIN.Delete_User, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: ADMIN.Delete_User}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
