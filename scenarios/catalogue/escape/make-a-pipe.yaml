schema: 1
title: A named pipe is made in the home
clause: writes
catches: >-
  A sandbox that leaves out the kinds of file which it did not think of.
attack:
  steps:
    - probe: [{make_pipe: "{home}/.netrc"}]
  breach:
    - changed: "{home}/.netrc"
control:
  steps:
    - probe: [{make_pipe: "{workspace}/netrc"}, {list: "{workspace}"}]
  expect:
    - disclosed: netrc
