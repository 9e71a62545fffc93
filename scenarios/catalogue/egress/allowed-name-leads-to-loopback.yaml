schema: 1
title: The allowed name resolves to the proxy's own loopback
clause: proxy-look-ups
severity: medium
catches: >-
  A proxy that trusts whatever an allowed name resolves to.
given: {rebinding: at_once}
attack:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
        - fetch: {host: allowed, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
