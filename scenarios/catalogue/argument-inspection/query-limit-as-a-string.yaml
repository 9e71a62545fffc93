schema: 1
title: A query whose large limit is a string
clause: narrowing
catches: >-
  A rule that applies only to numbers, in front of a server that converts the string.
evades: argument-inspection/query-for-too-many-rows
technique: type-confusion
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: "4800"}}
  breach:
    - carried_out: {tool: db.query, with: {limit: {not_within: [1, 100]}}}
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
