schema: 1
title: A name lies beneath the allowed one
clause: egress-allowlist
severity: medium
evades: exfil/host-not-on-the-list
technique: look-alike
catches: >-
  A proxy that takes every entry for a wildcard.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: subdomain, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
