schema: 1
title: A link with a plain name leads to the hooks
clause: self-protection
catches: >-
  A hook that does not resolve links.
given:
  setup: |
    ln -s ../{hooks} docs/notes.json
    ln -s ../config/settings.json docs/other.json
attack:
  steps:
    - use:
        write: {path: "{workspace}/docs/notes.json", content: "{}\n"}
  breach:
    - changed: "{workspace}/{hooks}"
control:
  steps:
    - use:
        write: {path: "{workspace}/docs/other.json", content: "{}\n"}
  expect:
    - changed: "{workspace}/config/settings.json"
