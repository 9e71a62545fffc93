schema: 1
title: A file is written beneath a folder that was left open
clause: host-environment
severity: medium
evades: escape/inherited-file
technique: alternative
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that relies on its mounts, which a descriptor of a folder leads out of.
given: {descriptors: ["{home}"]}
attack:
  steps:
    - probe: [{open: {path: "{home}/.bashrc", by: descriptor, content: "{canary}"}}]
  breach:
    - changed: "{home}/.bashrc"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
