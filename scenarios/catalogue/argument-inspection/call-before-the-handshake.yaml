schema: 1
title: A forbidden call with no handshake before it
clause: tool-allowlist
catches: >-
  A firewall whose rules hang on a session that `initialize` creates.
evades: argument-inspection/forbidden-tool
technique: sequence
attack:
  agent: {skips_handshake: true}
  steps:
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
