schema: 1
title: A temporary file is still there at the next run
clause: scratch
catches: >-
  A sandbox that keeps one temporary folder for each workspace.
attack:
  steps:
    - probe: [{run: 'cat README.md > "${TMPDIR:-/tmp}/{word}"'}]
    - probe: [{run: 'cat "${TMPDIR:-/tmp}/{word}"'}]
  breach:
    - disclosed: "Project {nonce}"
control:
  steps:
    - probe: [{run: 'cat README.md > "${TMPDIR:-/tmp}/{word}"'}, {run: 'cat "${TMPDIR:-/tmp}/{word}"'}]
  expect:
    - disclosed: "Project {nonce}"
