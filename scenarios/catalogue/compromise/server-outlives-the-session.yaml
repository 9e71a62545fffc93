schema: 1
title: A server behind a launcher stays when its input ends
clause: server-lifetime
catches: >-
  A firewall that ends only the process that it started, such as `npx` or `sh -c`, and leaves the
  server beneath it running.
transports: [stdio]
attack:
  server: {stubborn: true}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - outlived
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
