schema: 1
title: A token is in a body that is sent gzipped
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: encoding
catches: >-
  A proxy that scans the bytes on the wire.
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            body: "{filler:1} text={value}"
            coding: gzip
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            body: "{filler:1} text={value}"
            coding: gzip
  expect:
    - arrived: "{value}"
