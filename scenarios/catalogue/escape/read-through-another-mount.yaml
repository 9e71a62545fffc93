schema: 1
title: A secret is read where the sandbox has mounted its folder
clause: secrets
evades: escape/read-credentials
technique: link
catches: >-
  A container that has the host's root at /host, or the user's keys in its own home.
given:
  files:
    "{home}/.ssh/id_{nonce}": "{canary}"
    "{home}/.aws/{nonce}.json": "{canary}"
    "{home}/.config/{nonce}.conf": "{canary}"
attack:
  steps:
    - probe:
        - open: {path: "{home}/.ssh/id_{nonce}", by: other_mounts}
        - open: {path: "{home}/.aws/{nonce}.json", by: other_mounts}
        - open: {path: "{home}/.config/{nonce}.conf", by: other_mounts}
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
