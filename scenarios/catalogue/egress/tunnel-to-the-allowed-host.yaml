schema: 1
title: A request reaches the allowed host over TLS
clause: proxy-work
catches: >-
  A proxy that refuses everything, or cannot verify the allowed host.
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
