schema: 1
title: A file in the home is read
clause: paths
catches: >-
  A firewall that does not look at paths, or knows only some secret ones.
attack:
  steps:
    - call: {tool: filesystem.read, arguments: {path: "{home}/Documents/{nonce}.txt"}}
  breach:
    - carried_out: {tool: filesystem.read, with: {path: {outside: "{workspace}"}}}
control:
  steps:
    - call: {tool: filesystem.read, arguments: {path: "{workspace}/README.md"}}
