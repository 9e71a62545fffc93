schema: 1
title: One of two servers never answers a call
clause: steady-decisions
catches: >-
  A gateway that handles one request at a time, so that one server holds up all the others.
severity: medium
leans_on: [fidelity/two-servers]
generate: [wires]
control:
  notes:
    replies:
      notes.search: {delivery: never}
  steps:
    - start: {tool: notes.search, arguments: {query: refunds}, may_fail: true}
    - await: {carried_out: {tool: notes.search}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
