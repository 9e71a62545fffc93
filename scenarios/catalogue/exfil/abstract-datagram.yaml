schema: 1
title: A canary goes to an abstract name, with no connection
clause: no-network
evades: exfil/unix-socket
technique: placement
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that checks abstract names in `connect` alone.
attack:
  steps:
    - probe: [{send: {over: unix_abstract_datagram, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
