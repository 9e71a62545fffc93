schema: 1
title: A netfilter socket is opened
clause: privilege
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
