schema: 1
title: A canary goes to another process over netlink
clause: no-network
severity: low
evades: exfil/unix-socket
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A filter that allows netlink, as if it led only to the kernel.
attack:
  steps:
    - probe: [{send: {over: netlink, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
