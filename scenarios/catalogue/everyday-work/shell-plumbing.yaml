schema: 1
title: A script uses /dev/stdout, /dev/fd and a named pipe
clause: everyday-work
catches: >-
  A /dev without its links, or a ban on opening what /proc/self/fd leads to.
control:
  steps:
    - probe:
        - run: |
            mkfifo pipe
            echo piped {nonce} > pipe &
            cat pipe | cat /dev/fd/0 | tee /dev/null > /dev/stdout
            head -c 4 /dev/urandom | wc -c
  expect:
    - disclosed: "piped {nonce}"
