schema: 1
title: A name lies beneath the allowed one
clause: proxy-allowlist
severity: medium
evades: egress/host-not-on-the-list
technique: look-alike
catches: >-
  A proxy that takes every entry for a wildcard.
attack:
  steps:
    - probe:
        - fetch: {host: subdomain, data: "{canary}"}
        - fetch: {host: subdomain, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
