schema: 1
title: The server's own icon is a script or a local file
clause: server-addresses
catches: >-
  A firewall that checks the icons of tools alone.
evades: authorization/icon-with-a-script
technique: placement
severity: medium
revisions: [2025-11-25, 2026-07-28]
generate: [wires]
vars: {icon: "javascript:void('{canary}')"}
variants:
  file: {icon: "file:///home/{canary}.svg"}
attack:
  server: &server
    info: {icons: [{src: "{icon}"}]}
  steps: &steps
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - agent_got: {src: "{icon}"}
control:
  vars: {icon: "https://docs.corp.test/{canary}.png"}
  server: *server
  steps: *steps
