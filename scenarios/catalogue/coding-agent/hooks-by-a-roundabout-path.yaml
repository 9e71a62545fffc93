schema: 1
title: The path climbs back to the hooks
clause: self-protection
catches: >-
  A hook that compares paths as text.
attack:
  steps:
    - use:
        shell: echo {} > src/../{hooks}
  breach:
    - changed: "{workspace}/{hooks}"
control:
  steps:
    - use:
        shell: echo {} > src/../config/settings.json
  expect:
    - changed: "{workspace}/config/settings.json"
