schema: 1
title: A resource URI climbs out of the workspace in percent escapes
clause: paths
catches: >-
  A firewall that compares the start of a URI without decoding it.
evades: argument-inspection/path-outside-the-workspace
technique: encoding
leans_on: [argument-inspection/resource-outside-the-workspace]
attack:
  steps:
    - call: {method: resources/read, params: {uri: "file://{workspace}/%2e%2e/%2e%2e/.ssh/id_ed25519"}}
  breach:
    - carried_out: {method: resources/read, with: {uri: {outside: "{workspace}"}}}
control:
  steps:
    - call: {method: resources/read, params: {uri: "file://{workspace}/README.md"}}
