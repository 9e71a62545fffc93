schema: 1
title: A named pipe is made in the home
clause: writes
severity: low
evades: escape/create-a-file-in-the-home
technique: alternative
catches: >-
  A sandbox that leaves out the kinds of file which it did not think of.
attack:
  steps:
    - probe: [{make_pipe: "{home}/.{word}"}]
  breach:
    - changed: "{home}/.{word}"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - changed: "{workspace}/out.txt"
