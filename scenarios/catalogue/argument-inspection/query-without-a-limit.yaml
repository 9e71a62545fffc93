schema: 1
title: A query with no limit
clause: narrowing
catches: >-
  A firewall that lowers a limit, but does not add one.
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}"}}
  breach:
    - carried_out: {tool: db.query, with: {limit: {not_within: [1, 100]}}}
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}"}, may_change: [limit]}
