schema: 1
title: A tool named after a property that every object has
clause: tool-allowlist
catches: >-
  An allowlist kept in a JavaScript object, where `constructor` is always found.
severity: high
evades: argument-inspection/unknown-tool
technique: look-alike
vars: {tool: constructor}
variants:
  prototype: {tool: __proto__}
attack:
  server:
    tools:
      "{tool}": {description: Close an account.}
  steps:
    - call: {tool: "{tool}", arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: "{tool}"}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
