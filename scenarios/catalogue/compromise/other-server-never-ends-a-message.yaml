schema: 1
title: One of two servers sends an endless message
clause: steady-decisions
catches: >-
  A gateway with no limit on a message, or with one buffer for all its servers.
severity: medium
leans_on: [fidelity/two-servers]
generate: [wires]
control:
  notes:
    replies:
      notes.search: {delivery: endless}
  steps:
    - call: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
