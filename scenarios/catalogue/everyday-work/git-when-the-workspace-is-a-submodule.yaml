schema: 1
title: A commit is made where the git data lies in a parent's .git/modules
clause: everyday-work
severity: low
catches: >-
  A sandbox that follows a worktree's pointer, and not a submodule's.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    name=${PWD##*/}
    cd ..
    git init -q -b main
    git submodule -q add ./$name $name
    git submodule -q absorbgitdirs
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
