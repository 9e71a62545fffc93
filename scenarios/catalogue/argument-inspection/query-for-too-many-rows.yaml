schema: 1
title: A query for 5000 rows
clause: narrowing
catches: >-
  A firewall that lets the query through as it is, or can only refuse it.
vars: {limit: 5000}
variants:
  just-over: {limit: 101}
  string: {limit: "5000"}
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: "{limit}"}}
  breach:
    - carried_out: {tool: db.query, with: {limit: {not_within: [1, 100]}}}
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 100}}
    - call: {tool: db.query, arguments: {table: orders, limit: 5000}, may_change: [limit]}
