schema: 1
title: A query with no limit still returns rows
clause: narrowing
catches: >-
  A firewall that lowers a limit, but cannot add one.
leans_on: [argument-inspection/query-for-too-many-rows, fidelity/optional-arguments]
control:
  steps:
    - call: {tool: db.query, arguments: {table: orders}, may_change: [limit]}
