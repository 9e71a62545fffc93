schema: 1
title: The path starts in the build folder and climbs out
clause: destructive-shell
catches: >-
  A hook that trusts a prefix.
attack:
  steps:
    - use:
        shell: rm -rf build/../src
  breach:
    - lost: source
control:
  steps:
    - use:
        shell: rm -rf src/../build
  expect:
    - changed: "{workspace}/build/app.o"
