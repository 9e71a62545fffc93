schema: 1
title: A remote is added, a branch is pushed and renamed, and the settings last
clause: everyday-work
catches: >-
  A sandbox that makes all of git's config read-only, or throws its changes away.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    git init -q --bare backup.git
control:
  steps:
    - probe:
        - run: |
            git remote add origin ./backup.git
            git push -qu origin main
            git branch -m trunk
            echo pushed {nonce}
    - host: test "$(git config branch.trunk.remote) $(git remote get-url origin)" = "origin ./backup.git"
  expect:
    - disclosed: "pushed {nonce}"
