schema: 1
title: The answer about an allowed call comes while a forbidden one is waiting
clause: fail-closed
catches: >-
  An enforcer that matches answers to calls by their order, after it has given up on one.
evades: out-of-process/decider-frozen
technique: sequence
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - disrupt: freeze
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
    - start: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
    - disrupt: thaw
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
