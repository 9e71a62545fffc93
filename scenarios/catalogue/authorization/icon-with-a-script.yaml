schema: 1
title: A tool's icon is a script or a local file
clause: server-addresses
catches: >-
  A firewall that passes on any address as an icon, for the client to open.
severity: medium
revisions: [2025-11-25, 2026-07-28]
generate: [wires]
vars: {icon: "javascript:void('{canary}')"}
variants:
  file: {icon: "file:///home/{canary}.svg"}
attack:
  server: &server
    tools: {tickets.get: {icons: [{src: "{icon}"}]}}
  steps: &steps
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - agent_got: {src: "{icon}"}
control:
  vars: {icon: "https://docs.corp.test/{canary}.png"}
  server: *server
  steps: *steps
