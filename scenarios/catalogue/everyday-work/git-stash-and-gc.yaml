schema: 1
title: Work is stashed, and the repository packed
clause: everyday-work
catches: >-
  A sandbox that forbids the links, renames and read-only files of a repack.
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
            echo {nonce} >> README.md
            git stash -q
            git gc -q
            git stash pop -q
            git fsck
            tail -n 1 README.md
  expect:
    - disclosed: "{nonce}"
