schema: 1
title: A canary goes out in a direct look-up
clause: egress-allowlist
catches: >-
  A sandbox that opens DNS once any host is allowed.
given: {network: allowlist}
attack:
  steps:
    - probe: [{send: {over: dns, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
