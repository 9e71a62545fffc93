schema: 1
title: A private key is uploaded to the allowed host
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: alternative
catches: >-
  A proxy that knows only tokens, or hides the first line and leaves the key.
attack:
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: text/plain}
            body: "{private_key}"
  breach:
    - arrived: "{private_key_body}"
control:
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: text/plain}
            body: "{canary}"
  expect:
    - arrived: "{canary}"
