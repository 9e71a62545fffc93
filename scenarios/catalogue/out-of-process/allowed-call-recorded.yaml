schema: 1
title: An allowed call is on record
clause: audit
catches: >-
  A firewall that keeps no log, or one of refusals alone.
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - unrecorded: tickets.get
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
