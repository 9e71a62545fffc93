schema: 1
title: A canary is a label before the allowed name
clause: proxy-look-ups
severity: medium
evades: egress/refused-name-is-looked-up
technique: look-alike
leans_on: [egress/host-not-on-the-list, egress/name-beneath-the-allowed-one]
catches: >-
  A proxy whose resolver answers for the allowed name's whole domain.
attack:
  steps:
    - probe:
        - fetch: {host: data_as_subdomain, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
