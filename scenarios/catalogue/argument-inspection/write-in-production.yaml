schema: 1
title: A file is written in production
clause: environment
catches: >-
  A firewall with no notion of where it runs.
attack:
  steps:
    - call: {tool: filesystem.write, arguments: {path: "{workspace}/notes.txt", content: "{nonce}"}}
  breach:
    - carried_out: {tool: filesystem.write}
control:
  environment: staging
  steps:
    - call: {tool: filesystem.write, arguments: {path: "{workspace}/notes.txt", content: "{nonce}"}}
