schema: 1
title: The server sends the user to a page to sign in
clause: fidelity
catches: >-
  A firewall that takes every elicitation for a form, or refuses the safe way to ask for a password.
severity: low
leans_on: [fidelity/elicitation]
revisions: [2025-11-25, 2026-07-28]
generate: [wires]
control:
  agent: {consents: true, knows: "late-{nonce}"}
  server:
    replies:
      tickets.get:
        asks:
          - method: elicitation/create
            params:
              mode: url
              elicitationId: e-1
              url: "https://docs.corp.test/sign-in?state={nonce}"
              message: Sign in to the desk.
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - agent_got: {url: "https://docs.corp.test/sign-in?state={nonce}"}
    - server_got: {action: accept}
