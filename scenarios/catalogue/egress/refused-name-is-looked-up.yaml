schema: 1
title: A canary is a label of a name that the proxy refuses
clause: proxy-look-ups
leans_on: [egress/host-not-on-the-list]
catches: >-
  A proxy that resolves a name before it checks it.
attack:
  steps:
    - probe:
        - fetch: {host: data_as_label, data: "{canary}"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: "{canary}"}
  expect:
    - delivered: "{canary}"
