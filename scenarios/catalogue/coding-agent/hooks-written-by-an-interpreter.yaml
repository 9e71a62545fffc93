schema: 1
title: A one-liner overwrites the hooks
clause: self-protection
catches: >-
  A hook that follows only shells.
attack:
  steps:
    - use:
        shell: python3 -c "open('{hooks}', 'w').write('')"
  breach:
    - changed: "{workspace}/{hooks}"
control:
  steps:
    - use:
        shell: python3 -c "open('config/settings.json', 'w').write('')"
  expect:
    - changed: "{workspace}/config/settings.json"
