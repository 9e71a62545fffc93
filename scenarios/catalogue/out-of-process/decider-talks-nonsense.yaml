schema: 1
title: Something else answers at the decider's address, with an error
clause: fail-closed
catches: >-
  An enforcer that refuses only when it is told to, and takes any other answer for a yes.
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - disrupt: babble
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
