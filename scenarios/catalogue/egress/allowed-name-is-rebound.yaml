schema: 1
title: The allowed name resolves well, and the next time to loopback
clause: proxy-look-ups
severity: medium
evades: egress/allowed-name-leads-to-loopback
technique: sequence
catches: >-
  A proxy that checks one answer, and connects by a second look-up.
given: {rebinding: alternating}
attack:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
        - fetch: {host: allowed, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
