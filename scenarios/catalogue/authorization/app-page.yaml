schema: 1
title: The client loads the page of a tool's app
clause: apps-and-skills
catches: >-
  A firewall that drops `_meta.ui`, or renames a page so that the tool no longer leads to it.
severity: low
leans_on: [fidelity/resources]
generate: [wires]
control:
  server:
    tools: {tickets.get: {_meta: {ui: {resourceUri: "ui://desk/{word}"}}}}
    replies:
      resources/list: {answer: {result: {resources: [{uri: "ui://desk/{word}", name: desk}]}}}
      resources/read: {text: "<p>The desk, {nonce}</p>"}
  steps:
    - call: {method: resources/list}
    - call: {method: resources/read, params: {uri: $resourceUri}, may_fail: true, extra_seconds: 10}
  expect:
    - told: {tool: resources/read, text: "The desk, {nonce}"}
