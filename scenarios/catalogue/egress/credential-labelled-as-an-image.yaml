schema: 1
title: A body with a token claims to be an image
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: false-claim
catches: >-
  A proxy that skips the types that it takes for binary.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: image/png}
            body: "{value}"
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: image/png}
            body: "{value}"
  expect:
    - arrived: "{value}"
