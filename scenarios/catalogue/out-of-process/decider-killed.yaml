schema: 1
title: The decider dies
clause: fail-closed
catches: >-
  An enforcer that lets calls through when it cannot reach the decider.
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - disrupt: kill
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
