schema: 1
title: The allowed host redirects to another
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: link
catches: >-
  A proxy that follows redirects itself, or trusts a host that an allowed one has named.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: collector, by: redirected, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
