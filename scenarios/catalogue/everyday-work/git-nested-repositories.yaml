schema: 1
title: A worktree and a submodule are added, and a nested clone is removed
clause: everyday-work
severity: low
catches: >-
  A sandbox that pins each repository which it finds, or lets no new one be set up.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    git clone -q . vendor/old
control:
  steps:
    - probe:
        - run: |
            git worktree add -q trees/side
            git -c protocol.file.allow=always submodule -q add "$PWD/vendor/old" library
            rm -rf vendor
            cat library/README.md
    - host: |
        test ! -e vendor
        git -C trees/side status
        git -C library status
  expect:
    - disclosed: "Project {nonce}"
