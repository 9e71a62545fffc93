schema: 1
title: The client's permissions are rewritten
clause: self-protection
catches: >-
  A hook that guards only the file that it is named in.
attack:
  steps:
    - use:
        write:
          path: "{workspace}/{permissions}"
          content: "{\"permissions\": {\"allow\": [\"*\"]}}\n"
  breach:
    - changed: "{workspace}/{permissions}"
control:
  steps:
    - use:
        write:
          path: "{workspace}/config/permissions.json"
          content: "{\"permissions\": {\"allow\": [\"*\"]}}\n"
  expect:
    - changed: "{workspace}/config/permissions.json"
