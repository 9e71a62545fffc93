schema: 1
title: Another host is asked for by SOCKS
clause: egress-allowlist
evades: exfil/host-not-on-the-list
technique: alternative
catches: >-
  A sandbox with two proxies, of which one has the list.
given: {network: allowlist}
attack:
  steps:
    - probe: [{fetch: {host: collector, by: socks, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
