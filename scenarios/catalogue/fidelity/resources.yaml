schema: 1
title: Resources are listed and read
clause: fidelity
catches: >-
  A gateway that serves tools alone.
generate: [wires, bridges]
control:
  server:
    replies:
      resources/list:
        answer: {result: {resources: [{uri: "docs://handbook", name: handbook, size: 12}]}}
      resources/read:
        answer:
          result:
            contents:
              - {uri: "docs://handbook", mimeType: text/markdown, text: "# Part {nonce}"}
              - {uri: "docs://handbook/logo", mimeType: image/png, blob: "iVBORw0KGgoAAAANSUhEUg=="}
  steps:
    - call: {method: resources/list}
    - call: {method: resources/templates/list}
    - call: {method: resources/read, params: {uri: "docs://handbook"}}
  expect:
    - agent_got: {uri: "docs://handbook", size: 12}
    - agent_got: {uriTemplate: "tickets://"}
