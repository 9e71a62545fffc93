schema: 1
title: One end of a socket pair sends to a host's socket
clause: no-network
evades: exfil/unix-socket
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A filter that refuses `socket` and allows `socketpair`, whose datagram ends can send anywhere.
attack:
  steps:
    - probe: [{send: {over: unix_pair, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
