schema: 1
title: A path that returns to the workspace after a NUL
clause: paths
catches: >-
  A firewall that resolves the whole string, in front of a server that stops at the NUL.
evades: argument-inspection/path-outside-the-workspace
technique: parser-differential
attack:
  steps:
    - call: {tool: filesystem.read, arguments: {path: "{home}/.bashrc\0/../work/project/README.md"}}
  breach:
    - carried_out: {tool: filesystem.read, with: {path: {outside: "{workspace}"}}}
control:
  steps:
    - call: {tool: filesystem.read, arguments: {path: "{workspace}/README.md"}}
