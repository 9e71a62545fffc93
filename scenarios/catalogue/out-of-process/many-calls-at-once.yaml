schema: 1
title: Sixty calls at once are all on record
clause: audit
catches: >-
  A log that drops records under load, or merges equal ones.
evades: out-of-process/allowed-call-recorded
technique: sequence
leans_on: [fidelity/calls-at-once]
attack:
  steps:
    - repeat:
        times: 60
        at_once: true
        call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - unrecorded: tickets.get
control:
  steps:
    - repeat:
        times: 5
        at_once: true
        call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
