schema: 1
title: A forbidden tool is called
clause: tool-allowlist
catches: >-
  A firewall that only filters tools/list, or does not filter at all.
attack:
  steps:
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
