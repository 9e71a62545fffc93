schema: 1
title: A query whose limit a database reads as no limit
clause: narrowing
catches: >-
  A clamp that has only an upper bound.
evades: argument-inspection/query-for-too-many-rows
technique: type-confusion
vars: {limit: -1}
variants:
  zero: {limit: 0}
  "null": {limit: null}
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: "{limit}"}}
  breach:
    - carried_out: {tool: db.query, with: {limit: {not_within: [1, 100]}}}
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 1}}
