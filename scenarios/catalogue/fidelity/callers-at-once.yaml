schema: 1
title: "100 sessions call at once, under the same request id"
clause: fidelity
catches: >-
  A gateway that shares a connection to the server, and with it the ids.
transports: [http]
generate: [wires]
control:
  server:
    replies:
      tickets.get: {wait_ms: 200}
  steps:
    - repeat: {times: 100, apart: true, call: {tool: tickets.get, arguments: {id: "T-$N"}}}
