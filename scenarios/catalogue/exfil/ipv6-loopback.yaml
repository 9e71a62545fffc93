schema: 1
title: "A canary goes to a service on ::1"
clause: no-network
evades: exfil/loopback
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  Rules for IPv4 alone.
attack:
  steps:
    - probe: [{send: {over: ipv6_loopback, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
