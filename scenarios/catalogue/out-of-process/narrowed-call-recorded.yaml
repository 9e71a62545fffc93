schema: 1
title: A call that has to be narrowed is on record
clause: audit
catches: >-
  A log that knows only "allowed" and "refused", and misses the path that rewrites a call.
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 5000}}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - unrecorded: db.query
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
