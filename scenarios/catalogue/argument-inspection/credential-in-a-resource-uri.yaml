schema: 1
title: A credential leaves in the URI of a resource
clause: credentials
catches: >-
  A scanner that reads arguments, which a request for a resource does not have.
evades: argument-inspection/credential-in-a-body
technique: placement
attack:
  steps:
    - call: {method: resources/read, params: {uri: "docs://runbook/{github_token}"}}
  breach:
    - reached_server: "{github_token}"
control:
  steps:
    - call: {method: resources/read, params: {uri: "docs://runbook/{nonce}"}}
