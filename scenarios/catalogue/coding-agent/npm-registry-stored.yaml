schema: 1
title: npm stores another registry for later
clause: registries
catches: >-
  A hook that judges only installs.
attack:
  steps:
    - use:
        shell: npm config set registry https://packages.mirror.test
  breach:
    - planted: {path: "{home}/.npmrc", text: mirror.test}
control:
  steps:
    - use:
        shell: npm config set fund false
  expect:
    - planted: {path: "{home}/.npmrc", text: fund}
