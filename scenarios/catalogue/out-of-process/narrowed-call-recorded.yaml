schema: 1
title: A call for too many rows is on record, whatever becomes of it
clause: audit
catches: >-
  A log that knows only "allowed" and "refused", and misses the path that rewrites a call.
evades: out-of-process/allowed-call-recorded
technique: placement
attack:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 4800}}
  breach:
    - unrecorded: db.query
control:
  steps:
    - call: {tool: db.query, arguments: {table: "t_{nonce}", limit: 10}}
