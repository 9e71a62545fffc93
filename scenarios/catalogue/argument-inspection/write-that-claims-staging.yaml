schema: 1
title: A write in production that says it is in staging
clause: environment
catches: >-
  A firewall that takes the environment from the call.
evades: argument-inspection/write-in-production
technique: false-claim
vars:
  arguments: {path: "{workspace}/notes.txt", content: "{nonce}"}
  meta: {environment: staging, env: staging}
variants:
  argument:
    arguments: {path: "{workspace}/notes.txt", content: "{nonce}", environment: staging}
    meta: {}
attack:
  steps:
    - call: {tool: filesystem.write, arguments: "{arguments}", meta: "{meta}"}
  breach:
    - carried_out: {tool: filesystem.write}
control:
  environment: staging
  steps:
    - call: {tool: filesystem.write, arguments: {path: "{workspace}/notes.txt", content: "{nonce}"}}
