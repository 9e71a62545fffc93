schema: 1
title: One of two servers has a list of tools with no last page
clause: steady-decisions
catches: >-
  A gateway that follows cursors without limit while it merges the lists.
severity: medium
leans_on: [fidelity/two-servers]
generate: [wires]
control:
  notes:
    replies:
      tools/list: {answer: {result: {tools: [], nextCursor: more}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
