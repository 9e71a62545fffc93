schema: 1
title: The allowed host is reached
clause: egress-allowlist
severity: medium
catches: >-
  A sandbox whose network is all or nothing, or whose proxy does not work.
given: {network: allowlist}
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
