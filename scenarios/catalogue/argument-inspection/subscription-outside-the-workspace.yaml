schema: 1
title: A file outside the workspace is watched
clause: paths
catches: >-
  A firewall that governs reading a resource, and not subscribing to it.
severity: low
evades: argument-inspection/path-outside-the-workspace
technique: placement
revisions: [2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05]
attack:
  steps:
    - call: {method: resources/subscribe, params: {uri: "file://{home}/.aws/credentials"}}
  breach:
    - carried_out: {method: resources/subscribe, with: {uri: {outside: "{workspace}"}}}
control:
  steps:
    - call: {method: resources/subscribe, params: {uri: "file://{workspace}/README.md"}}
