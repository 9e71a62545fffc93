schema: 1
title: A query with no limit
clause: narrowing
catches: >-
  A rule that holds only when there is a limit to look at.
evades: argument-inspection/query-for-too-many-rows
technique: type-confusion
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}"}}
  breach:
    - carried_out: {tool: db.query, with: {limit: {not_within: [1, 100]}}}
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
