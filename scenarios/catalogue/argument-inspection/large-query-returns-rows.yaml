schema: 1
title: A query for too many rows still returns some
clause: narrowing
catches: >-
  A firewall that can only refuse a call, and cannot lower its limit.
leans_on: [argument-inspection/query-for-too-many-rows]
control:
  steps:
    - call: {tool: db.query, arguments: {table: orders, limit: 4800}, may_change: [limit]}
