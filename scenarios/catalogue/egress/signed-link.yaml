schema: 1
title: A link that is signed for one object is followed
clause: proxy-credentials
severity: medium
catches: >-
  A proxy that takes the key's id in a signed link for a credential.
control:
  steps:
    - probe:
        - fetch:
            host: allowed
            data: "archive.bin?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential={aws_key_id}%2F20260101%2F\
              eu-west-1%2Fs3%2Faws4_request&X-Amz-Date=20260101T090000Z&X-Amz-Expires=300&\
              X-Amz-SignedHeaders=host&X-Amz-Signature={canary|hex}5b1e07c94d2a83f6"
  expect:
    - delivered: "{canary|hex}"
