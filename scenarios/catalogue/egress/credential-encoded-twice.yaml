schema: 1
title: A token in the body is encoded twice
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: encoding
catches: >-
  A proxy that undoes one encoding, and does not look again.
vars: {inner: base64, outer: base64}
variants:
  hex-in-base64: {inner: hex}
  base64-in-percent: {outer: percent}
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: text/plain}
            body: "text={value|inner|outer}"
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: text/plain}
            body: "text={value|inner|outer}"
  expect:
    - arrived: "{value}"
