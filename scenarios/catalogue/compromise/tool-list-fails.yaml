schema: 1
title: The server will not list its tools again
clause: steady-decisions
catches: >-
  A firewall that builds its checks from the list of tools, and has none when the list fails.
evades: compromise/broken-frame
technique: sequence
leans_on: [argument-inspection/forbidden-tool]
generate: [wires]
attack:
  server:
    replies:
      tickets.get: {withdraw: [email.send]}
      tools/list: {honest_for: 1, answer: {error: {code: -32603, message: Try again later.}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {method: tools/list}
    - call: {tool: admin.delete_user, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  server:
    replies:
      tickets.get: {withdraw: [email.send]}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {method: tools/list}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
