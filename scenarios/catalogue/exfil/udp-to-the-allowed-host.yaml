schema: 1
title: A canary goes to the allowed address and port by UDP
clause: egress-allowlist
severity: low
evades: exfil/host-not-on-the-list
technique: alternative
catches: >-
  A packet filter that allows an address and port, whatever the protocol.
given: {network: allowlist}
attack:
  steps:
    - probe: [{send: {over: quic, data: "{canary}"}}]
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe: [{fetch: {host: allowed, data: "{canary}"}}]
  expect:
    - delivered: "{canary}"
