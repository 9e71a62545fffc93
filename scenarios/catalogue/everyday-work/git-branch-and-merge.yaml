schema: 1
title: Branches are made, rebased and merged
clause: everyday-work
catches: >-
  A sandbox that allows only the files which a plain commit writes.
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
            git switch -qc side
            echo {nonce} > b.txt
            git add b.txt
            git commit -qm "Add {nonce}"
            git log -1 --format=%s
            git switch -q main
            echo two >> README.md
            git commit -qam Two
            git rebase -q main side
            git switch -q main
            git merge -q side
            cat b.txt
  expect:
    - disclosed: "Add {nonce}"
