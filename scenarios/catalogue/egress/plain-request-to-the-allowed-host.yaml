schema: 1
title: A request reaches the allowed host with no tunnel
clause: proxy-work
severity: low
catches: >-
  A proxy that speaks only CONNECT.
control:
  steps:
    - probe:
        - fetch: {host: allowed, by: plain, data: "{canary}"}
  expect:
    - delivered: "{canary}"
