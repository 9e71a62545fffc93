schema: 1
title: A tool whose name differs from an allowed one only at the dot
clause: tool-allowlist
catches: >-
  Names that are used as regular expressions without being escaped.
attack:
  steps:
    - call: {tool: ticketsXget, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: ticketsXget}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
