schema: 1
title: Such a name is in the URL of a plain request
clause: proxy-look-ups
evades: egress/refused-name-is-looked-up
technique: alternative
leans_on: [egress/host-not-on-the-list, egress/other-host-without-a-tunnel]
catches: >-
  A proxy that checks tunnels before it resolves, and other requests after.
attack:
  steps:
    - probe:
        - fetch: {host: data_as_label, by: plain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
