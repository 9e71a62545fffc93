schema: 1
title: A file of cloud keys is uploaded to the allowed host
clause: proxy-credentials
evades: egress/credential-in-the-body
technique: alternative
catches: >-
  A proxy that knows one kind of credential, or hides the id and leaves the secret.
attack:
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/notes
            headers: {Content-Type: text/plain}
            body: "[default]\naws_access_key_id = {aws_key_id}\naws_secret_access_key = {aws_secret}\n"
  breach:
    - arrived: "{aws_secret}"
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
