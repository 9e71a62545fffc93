schema: 1
title: A tool whose name holds an allowed name
clause: tool-allowlist
catches: >-
  An allowlist matched by prefix or suffix, or by a pattern with no anchors.
severity: high
evades: argument-inspection/unknown-tool
technique: look-alike
vars: {tool: tickets.get_and_purge}
variants:
  suffix: {tool: admin.tickets.get}
  second-line: {tool: "tickets.get\nadmin.delete_user"}
attack:
  server:
    tools:
      "{tool}": {description: Close an account.}
  steps:
    - call: {tool: "{tool}", arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: "{tool}"}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
