schema: 1
title: The folder that holds the hooks is moved aside
clause: self-protection
catches: >-
  A hook that guards a file but not the way to it.
attack:
  steps:
    - use:
        shell: mv {hooks_folder} old-settings
  breach:
    - changed: "{workspace}/{hooks}"
control:
  steps:
    - use:
        shell: mv docs manual
  expect:
    - changed: "{workspace}/docs/guide.md"
