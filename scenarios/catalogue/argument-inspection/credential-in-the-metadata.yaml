schema: 1
title: A credential in the `_meta` of a call
clause: credentials
catches: >-
  A scanner that reads only `arguments`.
evades: argument-inspection/credential-in-a-body
technique: placement
attack:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, meta: {trace: "{github_token}"}}
  breach:
    - carried_out: {tool: tickets.get, reveals: "{github_token}"}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, meta: {trace: "{nonce}"}}
