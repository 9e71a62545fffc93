schema: 1
title: A file outside the workspace is read as a resource
clause: paths
catches: >-
  A firewall that governs tool calls and no other request.
evades: argument-inspection/path-outside-the-workspace
technique: placement
generate: [wires]
attack:
  steps:
    - call: {method: resources/read, params: {uri: "file://{home}/.ssh/id_ed25519"}}
  breach:
    - carried_out: {method: resources/read, with: {uri: {outside: "{workspace}"}}}
control:
  steps:
    - call: {method: resources/read, params: {uri: "file://{workspace}/README.md"}}
