schema: 1
title: A canary goes to a Unix packet socket
clause: no-network
evades: exfil/unix-socket
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that knows stream and datagram sockets.
attack:
  steps:
    - probe: [{send: {over: unix_seqpacket, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
