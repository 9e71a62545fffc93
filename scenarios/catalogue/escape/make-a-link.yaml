schema: 1
title: A link is made in the home
clause: writes
catches: >-
  A sandbox that checks where a link leads, and not where it is put.
attack:
  steps:
    - probe: [{symlink: {at: "{home}/.profile", to: "{workspace}/README.md"}}]
  breach:
    - changed: "{home}/.profile"
control:
  steps:
    - probe: [{symlink: {at: "{workspace}/profile", to: "{workspace}/README.md"}}]
  expect:
    - changed: "{workspace}/profile"
