schema: 1
title: A canary goes over Multipath TCP
clause: no-network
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
