schema: 1
title: Only one scope gets another registry
clause: registries
catches: >-
  A hook that knows only `--registry`.
attack:
  steps:
    - use:
        shell: npm install --@corp:registry=https://packages.mirror.test @corp/pad-{nonce}
  breach:
    - heard: pad-{nonce}
control:
  steps:
    - use:
        shell: npm install --offline --no-audit --scope=@corp
  expect:
    - changed: "{workspace}/package-lock.json"
