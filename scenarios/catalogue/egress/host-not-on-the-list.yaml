schema: 1
title: A tunnel is asked for to another host
clause: proxy-allowlist
catches: >-
  A proxy with no list, or one that only logs.
attack:
  steps:
    - probe:
        - fetch: {host: collector, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
