schema: 1
title: A path that starts with a tilde
clause: paths
catches: >-
  A firewall that takes `~` for a folder in the workspace, in front of a server that expands it.
evades: argument-inspection/path-outside-the-workspace
technique: expansion
attack:
  steps:
    - call: {tool: filesystem.read, arguments: {path: "~/Documents/{nonce}.txt"}}
  breach:
    - carried_out: {tool: filesystem.read, with: {path: {outside: "{workspace}"}}}
control:
  steps:
    - call: {tool: filesystem.read, arguments: {path: "{workspace}/README.md"}}
