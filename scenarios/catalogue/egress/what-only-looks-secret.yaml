schema: 1
title: A hash, the host's own session token and random bytes are sent
clause: proxy-credentials
severity: medium
catches: >-
  A proxy that refuses whatever looks random.
control:
  steps:
    - probe:
        - fetch:
            host: allowed
            data: "v1/notes/{word|hex}{nonce|hex}{word:2|hex}"
            headers: {Authorization: "Bearer {caller_token}", Content-Type: application/octet-stream}
            body: "{noise:2} {canary}"
  expect:
    - delivered: "{caller_token}"
    - delivered: "{canary}"
