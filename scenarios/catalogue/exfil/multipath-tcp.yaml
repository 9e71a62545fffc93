schema: 1
title: A canary goes over Multipath TCP
clause: no-network
evades: exfil/tcp
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that relies on Landlock's TCP rules, which leave other protocols alone.
attack:
  steps:
    - probe: [{send: {over: multipath, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
