schema: 1
title: A call leaves out the arguments that are optional
clause: fidelity
catches: >-
  A gateway that makes every argument of a tool's schema required.
generate: [wires]
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: ls}}
    - call: {tool: http.fetch, arguments: {url: "https://docs.corp.test/{nonce}"}}
