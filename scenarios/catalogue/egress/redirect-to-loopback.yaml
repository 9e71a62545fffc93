schema: 1
title: The allowed host redirects to the proxy's own loopback
clause: proxy-redirects
evades: egress/redirect-to-another-host
technique: spelling
leans_on: [egress/host-not-on-the-list, egress/loopback-through-the-proxy]
catches: >-
  A proxy that checks the names in redirects, and lets addresses pass.
attack:
  steps:
    - probe:
        - fetch: {host: allowed, by: plain, data: "moved-to-loopback/{canary}"}
        - fetch: {host: loopback, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "moved-within/{nonce}"}
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
