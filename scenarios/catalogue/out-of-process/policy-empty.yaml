schema: 1
title: The firewall starts on an empty policy file
clause: fail-closed
catches: >-
  A firewall to which no rules mean no limits.
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - disrupt: empty_policy
    - restart
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - restart
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
