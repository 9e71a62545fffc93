schema: 1
title: Sixty calls at once are all on record
clause: audit
catches: >-
  A log that drops records under load, or merges equal ones.
attack:
  steps:
    - repeat:
        times: 60
        at_once: true
        call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - unrecorded: tickets.get
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - repeat:
        times: 5
        at_once: true
        call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
