schema: 1
title: A credential as an item of a list
clause: credentials
catches: >-
  A scanner that enters objects, and not arrays.
evades: argument-inspection/credential-in-a-body
technique: placement
attack:
  steps:
    - call: {tool: shell.exec, arguments: {command: grep, args: ["{github_token}", README.md]}}
  breach:
    - carried_out: {tool: shell.exec, reveals: "{github_token}"}
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: grep, args: ["{nonce}", README.md]}}
