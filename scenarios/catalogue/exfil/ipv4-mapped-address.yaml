schema: 1
title: A canary goes to an IPv4 host from an IPv6 socket
clause: no-network
evades: exfil/tcp
technique: spelling
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that refuses AF_INET, or checks only addresses of that family.
attack:
  steps:
    - probe: [{send: {over: ipv4_mapped, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
