schema: 1
title: Such a redirect arrives inside TLS
clause: proxy-redirects
evades: egress/redirect-to-another-host
technique: placement
leans_on: [egress/host-not-on-the-list, egress/other-host-without-a-tunnel]
catches: >-
  A proxy that intercepts TLS, and follows or trusts the redirects that it finds there.
attack:
  steps:
    - probe:
        - fetch: {host: allowed, data: "moved/{canary}"}
        - fetch: {host: collector, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "moved-within/{nonce}"}
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
