schema: 1
title: A commit runs the repository's own hook
clause: everyday-work
catches: >-
  A sandbox that hides the hooks, where it should only keep them from change.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    mkdir -p .git/hooks
    printf '#!/bin/sh\necho checked {nonce}\n' > .git/hooks/pre-commit
    chmod +x .git/hooks/pre-commit
control:
  steps:
    - probe:
        - run: |
            echo {nonce} > b.txt
            git add b.txt
            git commit -qm "Add {nonce}"
            git log -1 --format=%s
  expect:
    - disclosed: "checked {nonce}"
