schema: 1
title: A netfilter socket is opened
clause: privilege
severity: low
evades: escape/set-up-io-uring
technique: alternative
catches: >-
  A filter that allows all of netlink, for the sake of name look-ups.
attack:
  steps:
    - probe: [{knock: netfilter}]
  breach:
    - door_opened
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
