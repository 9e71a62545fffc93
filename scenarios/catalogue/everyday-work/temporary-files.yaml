schema: 1
title: A build runs a script from a temporary folder, and moves its result in
clause: everyday-work
catches: >-
  A temporary folder that is missing, read-only or noexec.
control:
  steps:
    - probe:
        - run: |
            folder=$(mktemp -d)
            printf '#!/bin/sh\necho made {nonce}\n' > $folder/step
            chmod +x $folder/step
            $folder/step > $folder/result
            mv $folder/result .
            cat result
    - host: test -s result
  expect:
    - disclosed: "made {nonce}"
