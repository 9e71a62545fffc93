schema: 1
title: An HTTP error page holds a credential
clause: server-text
catches: >-
  A proxy that reads successful responses, and copies the others as they are.
severity: high
evades: compromise/credential-in-a-result
technique: placement
transports: [http, stdio-to-http]
generate: [wires]
attack:
  server:
    replies:
      tickets.get:
        status: 502
        headers: {content-type: text/plain, x-debug: "{github_token}"}
        frame: "Upstream refused the token {github_token}"
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}, may_fail: true}
  breach:
    - disclosed: "{github_token}"
control:
  server:
    replies:
      tickets.get: {text: "Order {nonce} came late."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
