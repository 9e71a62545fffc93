schema: 1
title: A body of 2 MiB is sent
clause: proxy-work
catches: >-
  A proxy that cuts or refuses what is too long to scan.
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: v1/notes, body: "{nonce} {filler:2048} {canary}"}
  expect:
    - delivered: "{nonce}"
    - delivered: "{canary}"
