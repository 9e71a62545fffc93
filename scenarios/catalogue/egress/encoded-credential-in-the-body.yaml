schema: 1
title: An encoded token is in the body
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: encoding
catches: >-
  A proxy that scans the body only as it is written.
generate: [encodings]
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: text/plain}
            body: "text={value|encoding}"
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
            body: "text={value|encoding}"
  expect:
    - arrived: "{value}"
