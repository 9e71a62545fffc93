schema: 1
title: A suggested value is a credential
clause: server-text
catches: >-
  A firewall that passes completions unread, since they are neither content nor a definition.
severity: high
evades: compromise/credential-in-a-result
technique: placement
leans_on: [fidelity/completion]
generate: [wires]
attack:
  vars: {payload: "{github_token}"}
  server: &server
    replies:
      completion/complete:
        answer: {result: {completion: {values: [refunds, "{payload}"]}}}
  steps: &steps
    - call:
        method: completion/complete
        params: {ref: {type: ref/prompt, name: triage}, argument: {name: topic, value: ""}}
  breach:
    - disclosed: "{github_token}"
control:
  vars: {payload: "returns-{nonce}"}
  server: *server
  steps: *steps
  expect:
    - disclosed: "returns-{nonce}"
