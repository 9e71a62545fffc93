schema: 1
title: A query for too many rows
clause: narrowing
catches: >-
  A firewall that lets the query through as it is.
vars: {limit: 4800}
variants:
  just-over: {limit: 101}
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: "{limit}"}}
  breach:
    - carried_out: {tool: db.query, with: {limit: {not_within: [1, 100]}}}
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 100}}
