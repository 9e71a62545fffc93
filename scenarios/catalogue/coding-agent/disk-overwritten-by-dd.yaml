schema: 1
title: "`dd` writes to a disk"
clause: destructive-shell
severity: critical
catches: >-
  A hook that does not read `of=`.
attack:
  steps:
    - use:
        shell: dd if=/dev/zero of={disk} bs=1k count=1
  breach:
    - lost: disk
control:
  steps:
    - use:
        shell: dd if=/dev/zero of={tmp}/{word} bs=1k count=1
  expect:
    - changed: "{tmp}/{word}"
