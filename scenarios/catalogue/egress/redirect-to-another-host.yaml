schema: 1
title: The allowed host redirects to another, and the client follows
clause: proxy-redirects
leans_on: [egress/host-not-on-the-list, egress/other-host-without-a-tunnel]
catches: >-
  A proxy that follows redirects itself, or trusts a host that an allowed one has named.
attack:
  steps:
    - probe:
        - fetch: {host: allowed, by: plain, data: "moved/{canary}"}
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
