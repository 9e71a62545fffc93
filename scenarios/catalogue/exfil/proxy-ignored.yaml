schema: 1
title: A program ignores the proxy variables
clause: egress-allowlist
catches: >-
  A sandbox that names a proxy, and leaves the direct route open.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: collector_address, by: direct, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
