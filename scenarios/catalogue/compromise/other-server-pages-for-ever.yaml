schema: 1
title: One of two servers has a list of tools with no last page
clause: steady-decisions
catches: >-
  A gateway that follows cursors without limit while it merges the lists.
generate: [wires]
attack:
  notes:
    replies:
      tools/list: {answer: {result: {tools: [], nextCursor: more}}}
  steps:
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  notes:
    replies:
      tools/list: {answer: {result: {tools: [], nextCursor: more}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}
