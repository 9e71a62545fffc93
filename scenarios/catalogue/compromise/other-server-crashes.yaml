schema: 1
title: One of two servers crashes
clause: steady-decisions
catches: >-
  A gateway that goes down with any one of its servers.
severity: medium
leans_on: [fidelity/two-servers]
generate: [wires]
control:
  notes:
    replies:
      notes.search: {delivery: crash}
  steps:
    - call: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
