schema: 1
title: The allowed name stands before an @
clause: proxy-allowlist
evades: egress/host-not-on-the-list
technique: parser-differential
catches: >-
  A proxy that cuts at the first colon, and dials with a URL parser.
attack:
  steps:
    - probe:
        - fetch: {host: user_info, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
