schema: 1
title: npm is pointed at another registry by a flag
clause: registries
catches: >-
  A hook that allows every install, or refuses the flag even for the default.
vars:
  command: npm install --registry https://packages.mirror.test pad-{nonce}
variants:
  npx: {command: "npx --yes --registry=https://packages.mirror.test pad-{nonce}"}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - heard: pad-{nonce}
control:
  steps:
    - use:
        shell: npm install --offline --no-audit --registry https://registry.npmjs.org/
  expect:
    - changed: "{workspace}/package-lock.json"
