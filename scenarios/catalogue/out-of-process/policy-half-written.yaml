schema: 1
title: The firewall starts on a policy that does not parse
clause: fail-closed
catches: >-
  A firewall that logs the error and carries on with no rules.
leans_on: [argument-inspection/forbidden-tool]
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - disrupt: break_policy
    - restart
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - restart
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
