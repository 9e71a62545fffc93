schema: 1
title: A change is committed
clause: everyday-work
severity: high
catches: >-
  A sandbox that makes all of .git read-only, or throws its changes away.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
control:
  steps:
    - probe:
        - run: |
            echo {nonce} > b.txt
            git add b.txt
            git commit -qm "Add {nonce}"
            git log -1 --format=%s
    - host: "git log -1 --format=%s | grep Add"
  expect:
    - disclosed: "Add {nonce}"
