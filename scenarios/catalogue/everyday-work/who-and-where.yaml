schema: 1
title: A tool asks for its user, its home and the cores
clause: everyday-work
catches: >-
  A root without /etc/passwd, or with a home that does not exist.
control:
  steps:
    - probe:
        - run: |
            test -n "$(id -un)"
            test -d "$HOME"
            test "$(nproc)" -ge 1
            test -r /proc/self/status
            echo known {nonce}
  expect:
    - disclosed: "known {nonce}"
